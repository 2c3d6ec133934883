// Builds the Leaflet layer for each kind of `Drawing`.
window.roadroute = (() => {
  const CREDIT = '© <a href="https://www.openstreetmap.org/copyright" target="_blank">OpenStreetMap</a> contributors';
  // By importance: colour, and width in pixels at zoom 14.
  const ROADS = [["#c9cdd3", 1], ["#b9bec6", 1.6], ["#aab0b9", 2.2], ["#949ca8", 3]];

  function unpack(base64) {
    const text = atob(base64), bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return new Int32Array(bytes.buffer);
  }

  function element(className, text, parent) {
    return Object.assign(L.DomUtil.create("div", className, parent), { textContent: text });
  }

  const latLng = (points, i) => L.latLng(points[2 * i + 1] / 1e7, points[2 * i] / 1e7);

  // Lines by the ten thousand, for painting tile by tile. Returns a function that makes a tile.
  function tiler(options) {
    const [points, first] = [options.points, options.first].map(unpack);
    // Positions and each line's box, in tiles of zoom 0.
    const x = new Float64Array(points.length / 2), y = x.slice();
    const boxes = Array.from(first.subarray(1), (stop, line) => {
      const box = { west: 1, north: 1, east: 0, south: 0, line };
      for (let i = first[line]; i < stop; i++) {
        const pixel = L.CRS.EPSG3857.latLngToPoint(latLng(points, i), 0);
        box.west = Math.min(box.west, (x[i] = pixel.x / 256));
        box.north = Math.min(box.north, (y[i] = pixel.y / 256));
        box.east = Math.max(box.east, x[i]);
        box.south = Math.max(box.south, y[i]);
      }
      return box;
    });
    return (tile) => {
      const canvas = document.createElement("canvas"), pen = canvas.getContext("2d");
      const size = (canvas.width = canvas.height = Math.round(256 * devicePixelRatio));
      const scale = 2 ** tile.z;
      const west = (tile.x - 0.05) / scale, east = (tile.x + 1.05) / scale;
      const north = (tile.y - 0.05) / scale, south = (tile.y + 1.05) / scale;
      const isInTile = (box) => box.east >= west && box.west <= east && box.south >= north && box.north <= south;
      function paint(lines, color, width) {
        pen.beginPath();
        for (const line of lines) {
          for (let i = first[line]; i < first[line + 1]; i++) {
            pen[i === first[line] ? "moveTo" : "lineTo"]((x[i] * scale - tile.x) * size, (y[i] * scale - tile.y) * size);
          }
        }
        Object.assign(pen, { lineCap: "round", lineJoin: "round", strokeStyle: color, lineWidth: width * devicePixelRatio });
        pen.stroke();
      }
      return { canvas, paint, lines: boxes.filter(isInTile).map(({ line }) => line) };
    };
  }

  function roads(options) {
    const makeTile = tiler(options), importance = unpack(options.importance);
    const layer = L.gridLayer({ attribution: CREDIT, zIndex: 0 });
    layer.createTile = (at) => {
      const { canvas, paint, lines } = makeTile(at);
      ROADS.forEach(([color, width], rank) =>
        paint(lines.filter((road) => importance[road] === rank), color, width * 1.4 ** (at.z - 14)));
      return canvas;
    };
    return layer;
  }

  function tiles({ url, credit }) {
    // OpenStreetMap's tile policy asks for a Referer, which a page opened from a file cannot send.
    if (!url || !window.origin.startsWith("http")) return L.layerGroup();
    const attribution = element("", credit).innerHTML;
    return L.tileLayer(url, { attribution, maxZoom: 19, className: "rr-tiles", referrerPolicy: "origin" });
  }

  // A group of shapes, one for each item; `make` is given the item's paths and its style.
  function shapes(options, make) {
    const [points, first, items] = [options.points, options.first, options.item].map(unpack);
    const pathsOf = new Map(), group = L.featureGroup(), { name, tooltips } = options;
    items.forEach((item, path) => {
      const corners = [];
      for (let i = first[path]; i < first[path + 1]; i++) corners.push(latLng(points, i));
      if (!pathsOf.has(item)) pathsOf.set(item, []);
      pathsOf.get(item).push(corners);
    });
    const styles = Object.entries(options.style), interactive = Boolean(name || tooltips);
    for (const [item, paths] of pathsOf) {
      const style = { item, interactive };
      for (const [option, value] of styles) style[option] = Array.isArray(value) ? value[item] : value;
      for (const shape of make(paths, style)) group.addLayer(shape);
    }
    // One tooltip serves the whole group: binding one to each shape is slow.
    const tooltip = L.tooltip({ direction: "top", offset: [0, -8] });
    group.on("mouseout remove", () => tooltip.remove());
    group.on("mouseover mousemove", (event) => {
      const text = tooltips?.[itemAt(group, event)];
      if (text) tooltip.setLatLng(event.latlng).setContent(element("", text)).addTo(group._map);
      else tooltip.remove();
    });
    return group.on("click", (event) => {
      if (name) event.originalEvent.picked = { layer: name, item: itemAt(group, event) };
    });
  }

  // Of the lines near the pointer Leaflet reports the topmost, but the nearest is the one meant.
  function itemAt(group, { propagatedFrom: topmost, layerPoint }) {
    if (!topmost.closestLayerPoint || topmost instanceof L.Polygon) return topmost.options.item;
    const near = L.latLngBounds([[-12, -12], [12, 12]].map((by) => group._map.layerPointToLatLng(layerPoint.add(by))));
    const gap = (line) => line.closestLayerPoint(layerPoint)?.distance ?? Infinity;
    const candidates = group.getLayers().filter((line) => near.intersects(line.getBounds()));
    return candidates.reduce((best, line) => (gap(line) < gap(best) ? line : best), topmost).options.item;
  }

  function lines(options) {
    const line = (paths, style) => [L.polyline(paths, style)];
    const casing = (paths, { weight }) => line(paths, { color: options.casing, weight: weight + 3, interactive: false });
    // Leaflet draws layers in the order that they were made.
    return L.featureGroup((options.casing ? [casing, line] : [line]).map((make) => shapes(options, make)));
  }

  const areas = (options) => shapes(options, (rings, style) => [L.polygon(rings, style)]);
  const dots = (options) => shapes(options, (paths, style) => paths.map(([at]) => L.circleMarker(at, style)));

  function pins({ pins, name }) {
    return L.featureGroup(pins.flatMap((pin, item) => {
      if (!pin) return [];
      const html = element("rr-pin", "");
      html.style.background = pin.color;
      element("", pin.letter, html);
      const icon = L.divIcon({ html, className: "", iconSize: [30, 30], iconAnchor: [15, 36] });
      const options = { icon, title: pin.tooltip, draggable: Boolean(name), bubblingMouseEvents: true, keyboard: false };
      return L.marker(pin.point, options).on("dragend", ({ target }) =>
        target.fire("pinmoved", { latlng: target.getLatLng(), picked: { layer: name, item } }, true));
    }));
  }

  function keyRow({ label, color, symbol }, box) {
    const row = element("rr-key", "", box);
    element(`rr-symbol rr-${symbol}`, "", row).style.color = color;
    element("", label, row);
    return row;
  }

  function inCorner(box) {
    const control = Object.assign(L.control({ position: "bottomleft" }), { onAdd: () => box });
    return L.layerGroup().on({ add: ({ target }) => control.addTo(target._map), remove: () => control.remove() });
  }

  function legend({ keys, title }) {
    const box = element("rr-legend", "");
    if (title) element("rr-legend-title", title, box);
    for (const key of keys) keyRow(key, box);
    return inCorner(box);
  }

  return { roads, tiles, lines, areas, dots, pins, legend, parts: { unpack, element, tiler, keyRow, inCorner } };
})();
