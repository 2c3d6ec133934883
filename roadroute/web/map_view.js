// Hosts the one Leaflet map. It lives here, outside Streamlit's tree, so that neither a rerun
// nor a change of page can reset its view.
const container = Object.assign(document.createElement("div"), { className: "rr-map" });
const drawn = new Map(); // layer groups by the digest of their script
let map, host, viewNumber, keepView, isPressed = false, isClosingMenu = false;

// Events are numbered and sent again until the server has handled them, so none is lost.
let unhandled = [], lastNumber = 0;
function send(event) {
  lastNumber = Math.max(lastNumber, host.data.handled) + 1;
  unhandled = [...unhandled.filter(({ number }) => number > host.data.handled), { ...event, number: lastNumber }];
  container.dataset.settled = false;
  host.setStateValue("events", unhandled);
}

function report(kind, latlng, picked) {
  const { lat, lng } = latlng.wrap();
  const beside = map.unproject(map.project(latlng).add([1, 0]));
  send({ kind, lat, lon: lng, metres_per_pixel: latlng.distanceTo(beside), ...picked });
}

// Long scripts come only once, and Streamlit may have skipped the run that held them.
function askAgain() {
  if (host.data.handled >= lastNumber) send({ kind: "resend" });
}

function createMap() {
  new Function(host.data.library)();
  map = container.map = L.map(container, {
    renderer: L.canvas({ tolerance: 4 }), doubleClickZoom: false, zoomControl: false,
    minZoom: 2, maxZoom: 19, zoomSnap: 0.5, trackResize: false,
  });
  L.control.zoom({ position: "bottomright" }).addTo(map);
  map.on("click", ({ originalEvent }) => {
    if (!isClosingMenu) report("click", map.mouseEventToLatLng(originalEvent), originalEvent.picked);
  });
  window.addEventListener("pointerdown", () => {
    isClosingMenu = Boolean(document.querySelector('[data-testid="stPopover"] [aria-expanded="true"]'));
  }, true);
  map.on("movestart mousedown", () => (keepView = null));
  new ResizeObserver(() => {
    if (!container.clientHeight) return;
    map.invalidateSize({ pan: false });
    keepView?.();
  }).observe(container);
  // Replacing a pin under a pressed pointer would swallow the click or end the drag.
  container.addEventListener("pointerdown", ({ button }) => (isPressed = button === 0), true);
  for (const type of ["pointerup", "pointercancel"]) {
    window.addEventListener(type, () => isPressed && setTimeout(() => { isPressed = false; draw(); }));
  }
}

// A request holds until the visitor takes over, since a drawer may still open under the map.
function moveView({ number, bounds: [west, south, east, north], only_if_hidden }) {
  if (number === viewNumber) return;
  const bounds = L.latLngBounds([south, west], [north, east]);
  let mayStay = only_if_hidden && viewNumber !== undefined;
  viewNumber = number;
  function fit() {
    if (!mayStay || !map.getBounds().contains(bounds)) {
      mayStay = false;
      const below = 50 + (container.querySelector(".rr-replay")?.offsetHeight ?? 10);
      map.fitBounds(bounds, { paddingTopLeft: [50, 130], paddingBottomRight: [50, below], maxZoom: 16, animate: false });
    }
    keepView = fit;
  }
  fit();
}

function draw() {
  if (isPressed) return;
  const { layers, view, handled } = host.data;
  moveView(view);
  if (layers.some(({ digest, script }) => !script && !drawn.has(digest))) return askAgain();
  const wanted = new Set(layers.map(({ digest }) => digest));
  for (const [digest, group] of drawn) {
    // A dragged pin is no longer where its script put it.
    if (wanted.has(digest) && !(group.wasDragged && handled >= lastNumber)) continue;
    group.remove();
    drawn.delete(digest);
  }
  let isCovered = false;
  for (const { digest, script } of layers) {
    if (drawn.has(digest)) {
      if (isCovered) drawn.get(digest).bringToFront();
      continue;
    }
    const group = L.featureGroup().on("pinmoved", ({ latlng, picked }) => {
      group.wasDragged = true;
      report("drag", latlng, picked);
    });
    new Function("group", script)(group);
    drawn.set(digest, group.addTo(map));
    isCovered = true;
  }
  container.dataset.settled = handled >= lastNumber;
  container.dispatchEvent(new Event("drawn"));
}

export default function (component) {
  host = component;
  if (container.parentNode !== host.parentElement) host.parentElement.append(container);
  if (!map && !host.data.library) return askAgain();
  if (!map) createMap();
  container.classList.toggle("rr-dark", getComputedStyle(container).colorScheme === "dark");
  // Streamlit's own query parameters would add a step to the browser's history for each click.
  if (location.search !== host.data.query) history.replaceState(history.state, "", host.data.query);
  draw();
}
