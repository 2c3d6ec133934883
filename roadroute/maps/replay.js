// Replays searches without the server. Going forward paints only the roads that are new, and
// going back starts from a snapshot.
roadroute.replay = ({ searches, keys }) => {
  const { unpack, element, tiler, keyRow, inCorner } = roadroute.parts;
  const STROKE = 50, SNAPSHOT = 1000; // in roads; many short paths are stroked faster than a long one
  const PLAY_MS = 8000, last = Math.max(1, ...searches.map(({ steps }) => steps));
  const box = element("rr-legend rr-replay", ""), group = inCorner(box);
  const controls = element("rr-key", "", box), button = L.DomUtil.create("button", "", controls);
  const slider = Object.assign(L.DomUtil.create("input", "", controls), {
    type: "range", min: 0, max: last, value: last, ariaLabel: "Vertices settled",
  });
  let frame, shown = last;

  // Adds a search's layer and its row of the legend. Returns what brings both up to `shown`.
  function add(search) {
    const makeTile = tiler(search), step = unpack(search.step), tiles = new Map();
    const count = element("rr-count", "", keyRow(search.key, box));
    const zIndex = searches.filter(({ steps }) => steps > search.steps).length;
    const layer = L.gridLayer({ pane: "overlayPane", zIndex, className: "rr-search" });
    function catchUp(tile) {
      const { canvas, lines, snapshots } = tile;
      const wanted = lines.findLastIndex((line) => step[line] <= shown) + 1;
      const kept = Math.min(Math.floor(wanted / SNAPSHOT), snapshots.length);
      if (wanted < tile.painted || kept * SNAPSHOT > tile.painted) {
        const pen = canvas.getContext("2d");
        pen.clearRect(0, 0, canvas.width, canvas.height);
        if (kept) pen.drawImage(snapshots[kept - 1], 0, 0);
        tile.painted = kept * SNAPSHOT;
      }
      while (tile.painted < wanted) {
        const stop = Math.min(wanted, tile.painted - (tile.painted % STROKE) + STROKE);
        tile.paint(lines.slice(tile.painted, stop), search.key.color, tile.width);
        tile.painted = stop;
        if (stop !== (snapshots.length + 1) * SNAPSHOT) continue;
        snapshots.push(canvas.cloneNode());
        snapshots.at(-1).getContext("2d").drawImage(canvas, 0, 0);
      }
    }
    layer.createTile = (at) => {
      const tile = { ...makeTile(at), painted: 0, snapshots: [], width: search.width * 1.25 ** (at.z - 14) };
      tiles.set(tile.canvas, tile);
      catchUp(tile);
      return tile.canvas;
    };
    group.addLayer(layer.on("tileunload", ({ tile }) => tiles.delete(tile)));
    return () => {
      tiles.forEach(catchUp);
      count.textContent = Math.min(shown, search.steps).toLocaleString("en") + (shown >= search.steps ? " ✓" : "");
    };
  }

  const updates = searches.map(add);
  for (const key of keys) keyRow(key, box);

  function show(step) {
    slider.value = shown = step;
    for (const update of updates) update();
  }

  function pause() {
    cancelAnimationFrame(frame);
    button.textContent = "Replay";
    button.onclick = play;
  }

  function play() {
    const started = performance.now() - (shown < last ? shown / last : 0) * PLAY_MS;
    button.textContent = "Pause";
    button.onclick = pause;
    (function advance() {
      show(Math.min(last, Math.round(((performance.now() - started) / PLAY_MS) * last)));
      if (shown < last) frame = requestAnimationFrame(advance);
      else pause();
    })();
  }

  slider.oninput = () => {
    pause();
    show(slider.valueAsNumber);
  };
  L.DomEvent.disableClickPropagation(box);
  pause();
  show(last);
  return group.on("remove", pause);
};
