"""Small towns, drawn or random, written as OSM XML and sent through the real importer."""

import math
import random
import tempfile
import textwrap
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, product
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

import shapely

import roadroute as rr

METRES_PER_DEGREE = 111_195


@dataclass
class Town:
    """Named points, and the OSM data on them. Way number n of the list has the id n + 1."""

    points: dict  # name: (lat, lon)
    ways: list  # (node names, tags)
    restrictions: list = field(default_factory=list)  # (tags, [(type, id, role)])
    nodes: dict = field(default_factory=dict)  # name: tags
    settings: dict = field(default_factory=dict)  # for `rr.load`

    def __getitem__(self, name):
        return self.points[name]

    @cached_property
    def node_ids(self):
        """A name that is on a way but not on the map is a node missing from the file."""
        names = dict.fromkeys(name for names, _ in self.ways for name in names)
        return {name: number + 1 for number, name in enumerate(names)}

    def way_id(self, names):
        return [way for way, _ in self.ways].index(names) + 1

    def xml(self, *, sign=1, ways_first=False):
        def element(kind, number, tags, **attributes):
            made = Element(kind, id=str(sign * number), **attributes)
            for key, value in tags.items():
                SubElement(made, "tag", k=key, v=str(value))
            return made

        nodes, ways = [], []
        for name, number in self.node_ids.items():
            if name in self.points:
                lat, lon = (f"{degrees:.7f}" for degrees in self[name])
                nodes.append(element("node", number, self.nodes.get(name, {}), lat=lat, lon=lon))
        for number, (names, tags) in enumerate(self.ways, 1):
            ways.append(element("way", number, tags))
            for name in names:
                SubElement(ways[-1], "nd", ref=str(sign * self.node_ids[name]))
        for number, (tags, members) in enumerate(self.restrictions, 1):
            ways.append(element("relation", number, tags))
            for kind, ref, role in members:
                SubElement(ways[-1], "member", type=kind, ref=str(sign * ref), role=role)
        root = Element("osm", version="0.6")
        root.extend(ways + nodes if ways_first else nodes + ways)
        return tostring(root, encoding="utf-8", xml_declaration=True)

    def write(self, path, **options):
        Path(path).write_bytes(self.xml(**options))
        return path

    @cached_property
    def network(self):
        with tempfile.TemporaryDirectory() as folder:
            return rr.load(self.write(Path(folder) / "town.osm"), cache=False, **self.settings)

    def router(self, scenario=None, **options):
        return rr.Router(self.network, scenario, **options)

    def route(self, *stops, router=None, scenario=None, **options):
        """The route through the named points."""
        origin, *via, destination = (self[stop] for stop in stops)
        return (router or self.router(scenario)).route(origin, destination, via, **options)

    def junctions_passed(self, *stops, **options):
        """The nodes on the route between the named points, or its status if there is none."""
        route = self.route(*stops, **options)
        return self.nodes_on(route.geometry) if route.status == "ok" else route.status

    def nodes_on(self, line):
        names = {self[name]: name for name in self.node_ids if name in self.points}
        found = [names.get((round(lat, 7), round(lon, 7))) for lon, lat in line.coords]
        return "".join(name for last, name in pairwise([None, *found]) if name and name != last)

    def point(self, name):
        return shapely.Point(self[name][::-1])

    def line(self, names):
        return shapely.LineString([self[name][::-1] for name in names])

    def polygon(self, names):
        return shapely.Polygon([self[name][::-1] for name in names])

    def restrict(self, rule, from_way, via, to_way):
        """Ways are given by their nodes, and `via` is a node, a way, or a list of ways."""
        tags = {"restriction": rule} if isinstance(rule, str) else rule
        known = [names for names, _ in self.ways]

        def way(names, role):
            return "way", self.way_id(names) if names in known else 10**9, role

        if isinstance(via, list) or via in known:
            middle = [way(names, "via") for names in (via if isinstance(via, list) else [via])]
        else:
            middle = [("node", self.node_ids.get(via, 10**9), "via")]
        members = [way(from_way, "from"), *middle, way(to_way, "to")]
        self.restrictions.append(({"type": "restriction", **tags}, members))


def lat_lon(east_m, north_m, corner=(0.0, 10.0)):
    lat, lon = corner
    lon += east_m / METRES_PER_DEGREE / math.cos(math.radians(lat))
    return round(lat + north_m / METRES_PER_DEGREE, 7), round((lon + 180) % 360 - 180, 7)


def scene(ascii_map, ways, restrictions=(), nodes=None, *, step_m=100, corner=(0, 10), **settings):
    """A town from a drawing, in which columns and rows are `step_m` apart.

    Letters are nodes, digits are points to route between, and all else is decoration. `ways` is a
    list of `"ABC"` or `("ABC", tags)`, or a dict of those. A way is a residential street unless
    it has a `highway` (which may be None) or a `route` tag. A restriction is `(rule or tags, from,
    via, to)`, `nodes` maps letters to tags, and `settings` go to `rr.load`.
    """
    points = {
        mark: lat_lon(column * step_m, -row * step_m, corner)
        for row, line in enumerate(textwrap.dedent(ascii_map).strip("\n").splitlines())
        for column, mark in enumerate(line)
        if mark.isalnum()
    }
    town = Town(points, [], [], nodes or {}, settings)
    for way in ways.items() if isinstance(ways, dict) else ways:
        names, tags = (way, {}) if isinstance(way, str) else way
        tags = tags if "route" in tags else {"highway": "residential", **tags}
        town.ways.append((names, {key: value for key, value in tags.items() if value is not None}))
    for restriction in restrictions:
        town.restrict(*restriction)
    return town


def random_town(seed, *, size=5, private=True, **settings):
    """A warped grid with every awkward kind of road, and an island to its east.

    Without `private` it has no private roads and no private gates.
    """
    rng = random.Random(seed)
    town = Town({}, [], settings=settings)

    def node(east_m, north_m):
        name = f"n{len(town.points)}"
        town.points[name] = lat_lon(east_m, north_m, (45.0, 9.0))
        return name

    def road(*names):
        tags = {"highway": rng.choice(["residential"] * 3 + ["primary", "tertiary", "service"])}
        tags["name"] = f"Street {len(town.ways) + 1}"
        chances = [("oneway", ["yes", "yes", "-1"], 0.25), ("maxspeed", ["30", "50", "90"], 0.3)]
        chances += [("access", ["private", "destination"], 0.08 * private), ("toll", ["yes"], 0.05)]
        tags |= {key: rng.choice(values) for key, values, share in chances if rng.random() < share}
        town.ways.append((names, tags))

    def bend(a, b, aside_m):
        (ax, ay), (bx, by) = at[a], at[b]
        return node((ax + bx) / 2 + aside_m, (ay + by) / 2 + aside_m)

    cells = list(product(range(size), repeat=2))
    at = {
        (x, y): (300 * x + rng.uniform(-50, 50), 300 * y + rng.uniform(-50, 50)) for x, y in cells
    }
    grid = {cell: node(*at[cell]) for cell in cells}
    obstacles = [{"barrier": "bollard"}, {"barrier": "gate"}, {"highway": "traffic_signals"}]
    obstacles += [{"barrier": "gate", "access": "private"}] * private
    for a, (right, up) in product(cells, [(1, 0), (0, 1)]):
        b = a[0] + right, a[1] + up
        if b in grid and rng.random() < 0.9:
            middle = bend(a, b, rng.uniform(-15, 15))
            road(grid[a], middle, grid[b])
            if rng.random() < 0.12:
                town.nodes[middle] = rng.choice(obstacles)
            if rng.random() < 0.1:
                road(grid[a], bend(a, b, 70), grid[b])
    for cell in rng.sample(cells, 2):
        x, y = at[cell]
        road(grid[cell], node(x - 90, y - 40), node(x - 40, y - 90), grid[cell])
        town.nodes[grid[cell]] = {"highway": "traffic_signals"}
    for cell in rng.sample(cells, 2):
        x, y = at[cell]
        twin = node(x, y)
        road(grid[cell], twin)
        road(twin, node(x + 90, y - 90))
    shore = [node(300 * size + east, north) for east, north in [(300, 0), (600, 0), (450, 300)]]
    for a, b in pairwise([*shore, shore[0]]):
        road(a, b)
    for _ in range(size * size // 2):
        _random_restriction(town, rng)
    return town


def _random_restriction(town, rng):
    walk = [rng.choice(town.ways)[0]]
    via_node = end = rng.choice([walk[0][0], walk[0][-1]])
    for _ in range(rng.choice([1, 1, 2, 2, 3])):
        onward = [n for n, _ in town.ways if end in (n[0], n[-1]) and n not in walk]
        if not onward:
            return
        walk.append(rng.choice(onward))
        end = walk[-1][-1] if walk[-1][0] == end else walk[-1][0]
    rule = rng.choice(["no_left_turn", "no_right_turn", "no_u_turn", "only_straight_on"])
    town.restrict(rule, walk[0], walk[1:-1] or via_node, walk[-1])


def random_points(town, seed, count):
    """(lat, lon) on junctions, on roads and just beside them; some share a road."""
    rng, points = random.Random(seed), []
    while len(points) < count:
        line = town.line(rng.choice(town.ways)[0])
        if rng.random() < 0.25:
            points.append(line.coords[0][::-1])
            continue
        for _ in range(rng.choice([1, 1, 2, 3])):
            point = line.interpolate(rng.uniform(0.03, 0.97), normalized=True)
            points.append((point.y + rng.choice([0, 0, 4e-5]), point.x))
    return points[:count]


def random_scenario(town, seed, *, count=6, actions=None):
    """Edits of every shape. `actions` is a list to choose from, by default all of them."""
    from shapely.ops import substring

    rng, edits = random.Random(seed), []
    actions = actions or ["close"] * 4 + ["slow"] * 3 + ["two_way", "reverse", "ban_turn"]
    long_ways = [(names, tags) for names, tags in town.ways if town.line(names).length > 0]
    one_ways = [way for way in long_ways if "oneway" in way[1]] or long_ways
    for action in rng.choices(actions, k=count):
        names, _ = rng.choice(one_ways if action in ("two_way", "reverse") else long_ways)
        line, way_id = town.line(names), town.way_id(names)
        start = rng.uniform(0, 0.7)
        part = substring(line, start, start + rng.uniform(0.15, 0.3), normalized=True)
        spot = line.interpolate(rng.uniform(0.1, 0.9), normalized=True)
        shapes = [
            {"way_id": way_id},
            {"geometry": part},
            {"geometry": part, "way_id": way_id, "direction": rng.choice(["forward", "backward"])},
            {"geometry": spot.buffer(rng.uniform(2e-4, 2e-3), quad_segs=2)},
        ]
        if action == "close":
            edits.append(rr.Edit(**rng.choice([*shapes, {"geometry": spot}])))
        elif action == "slow":
            speed = rng.choice([{"speed_factor": 0.3}, {"speed_factor": 4}, {"speed_kmh": 150}])
            edits.append(rr.Edit(action=action, **rng.choice(shapes), **speed))
        elif action != "ban_turn":
            edits.append(rr.Edit(action=action, way_id=way_id))
        elif onward := [n for n, _ in long_ways if n[0] == names[-1] and n != names]:
            edits.append(rr.Edit(town.line([*names[-2:], rng.choice(onward)[1]]), action))
    return rr.Scenario(edits)
