// Replays searches without the server. Going forward paints only the roads that are new.
roadroute.replay = ({ searches, keys }) => {
  const { unpack, element, tiler, keyRow, inCorner } = roadroute.parts;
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
      if (step[tile.lines[tile.painted - 1]] > shown) {
        tile.clear();
        tile.painted = 0;
      }
      const from = tile.painted;
      while (step[tile.lines[tile.painted]] <= shown) tile.painted++;
      // A browser strokes many short paths faster than one long one.
      for (let i = from; i < tile.painted; i += 50) {
        tile.paint(tile.lines.slice(i, Math.min(i + 50, tile.painted)), search.key.color, tile.width);
      }
    }
    layer.createTile = (at) => {
      const tile = { ...makeTile(at), painted: 0, width: search.width * 1.25 ** (at.z - 14) };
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
