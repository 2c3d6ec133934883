"""A loopback stand-in for Overpass and Nominatim, which answers the queries that OSMnx makes.

with StandIn.of_extract(path) as server:
    server.places["helsinki"] = [match("Helsinki, Finland", outline)]
    environment.update(server.environment)
"""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

import osmium
import shapely

KINDS = {"n": "node", "w": "way", "r": "relation"}
SELECTOR = re.compile(
    r"""(node|way|relation)\[["']([^"']+)["'](?:=["']([^"']+)["'])?\]\(poly:'([-\d. ]+)'\)"""
)


class Request(NamedTuple):
    path: str
    query: str
    user_agent: str


def match(name, outline, importance=0.7, kind="boundary"):
    """One result of a Nominatim search."""
    west, south, east, north = outline.bounds
    return {
        "display_name": name,
        "class": kind,
        "importance": importance,
        "boundingbox": [str(edge) for edge in (south, north, west, east)],
        "geojson": shapely.geometry.mapping(outline),
    }


class StandIn:
    """Serves Overpass `elements`, and `places` by their lower-case name.

    `faults[n]` takes over the reply to request n, counted from 0: it is called with the request's
    handler and the right reply.
    """

    def __init__(self, elements):
        self.elements = {(element["type"], element["id"]): element for element in elements}
        self.shapes = {key: self._shape(key) for key in self.elements}
        self.places, self.faults, self.requests = {}, {}, []
        self.closing = threading.Event()

    @classmethod
    def of_extract(cls, path):
        return cls(_as_json(element) for element in osmium.FileProcessor(path))

    def __enter__(self):
        self.places, self.faults, self.requests = {}, {}, []
        self.closing.clear()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.environment = {
            "ROADROUTE_OVERPASS_URL": f"{self.url}/api",
            "ROADROUTE_NOMINATIM_URL": self.url,
            "no_proxy": "127.0.0.1",
        }
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def interpret(self, query):
        """Every element that a selector of the query finds, and everything below it."""
        selectors = SELECTOR.findall(query)
        assert selectors and query.startswith("[out:json]"), query
        found = set()
        for kind, key, value, corners in selectors:
            numbers = [float(number) for number in corners.split()]
            polygon = shapely.Polygon(zip(numbers[1::2], numbers[::2], strict=True))
            shapely.prepare(polygon)
            for name, element in self.elements.items():
                held = name[0] == kind and element.get("tags", {}).get(key)
                if held and value in ("", held) and polygon.intersects(self.shapes[name]):
                    found |= {name, *self._below(name)}
        return {
            "osm3s": {"timestamp_osm_base": "2019-04-01T00:00:00Z"},
            "elements": [self.elements[name] for name in sorted(found)],
        }

    def _children(self, name):
        element = self.elements[name]
        names = [("node", node) for node in element.get("nodes", [])]
        names += [
            (m["type"], m["ref"]) for m in element.get("members", []) if m["type"] != "relation"
        ]
        return [child for child in names if child in self.elements]

    def _below(self, name):
        return [below for child in self._children(name) for below in (child, *self._below(child))]

    def _shape(self, name):
        if name[0] == "relation":
            return shapely.GeometryCollection(
                [self._shape(child) for child in self._children(name)]
            )
        nodes = [name] if name[0] == "node" else self._children(name)
        points = [(self.elements[node]["lon"], self.elements[node]["lat"]) for node in nodes]
        return shapely.LineString(points) if len(points) > 1 else shapely.Point(*points)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        text = parse_qs(address.query)["q"][0]
        self._answer(address.path, text, self.server.stand_in.places.get(text.lower(), []))

    def do_POST(self):
        query = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["data"][0]
        self._answer(self.path, query, self.server.stand_in.interpret(query))

    def _answer(self, path, query, reply):
        stand_in = self.server.stand_in
        fault = stand_in.faults.get(len(stand_in.requests))
        stand_in.requests.append(Request(path, query, self.headers["User-Agent"]))
        if fault:
            fault(self, reply)
        else:
            self.send(json.dumps(reply).encode())

    def send(self, body, status=200, length=None):
        self.send_response(status)
        self.send_header("Content-Length", str(length or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _as_json(element):
    fields = {"type": KINDS[element.type_str()], "id": element.id}
    if element.tags:
        fields["tags"] = dict(element.tags)
    if element.is_node():
        return fields | {"lon": element.lon, "lat": element.lat}
    if element.is_way():
        return fields | {"nodes": [node.ref for node in element.nodes]}
    members = [{"type": KINDS[m.type], "ref": m.ref, "role": m.role} for m in element.members]
    return fields | {"members": members}
