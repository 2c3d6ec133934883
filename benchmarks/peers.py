"""Set up the other engines on an extract, each as its own docs say."""

import json
import shutil
from pathlib import Path

import numpy as np
import osrm
import routingkit_cch
import valhalla

from benchmarks.measuring import run_processes
from roadroute.arrays import owners
from roadroute.search.cost import FIELD, INFINITE, SHIFT
from roadroute.search.graph import FORWARD

OSRM = Path(osrm.__file__).parent
OSRM_PROFILES = {"car": "car", "bike": "bicycle", "foot": "foot"}
ROUTINGKIT_CLOSED = 2**31 - 1


def osrm_commands(extract, folder, algorithm, profile="car"):
    """The commands that build OSRM's files in a folder of their own, and the path to open."""
    folder = Path(folder) / f"{extract.name.split('.')[0]}-osrm-{algorithm}-{profile}"
    folder.mkdir(parents=True, exist_ok=True)
    copy, base = shutil.copyfile(extract, folder / "map.osm.pbf"), folder / "map.osrm"
    rules = OSRM / "share" / "profiles" / f"{OSRM_PROFILES[profile]}.lua"
    later = ("contract",) if algorithm == "CH" else ("partition", "customize")
    commands = [osrm_tool("extract", "-p", rules, copy), *(osrm_tool(t, base) for t in later)]
    return commands, base


def osrm_tool(name, *arguments):
    return [OSRM / "bin" / f"osrm-{name}", "-l", "NONE", *arguments]


def osrm_files(extract, folder, algorithm, profile="car"):
    commands, base = osrm_commands(extract, folder, algorithm, profile)
    if not base.with_name("built").exists():
        run_processes(*commands)
        base.with_name("built").touch()
    return base


def open_osrm(base, algorithm):
    return osrm.OSRM(storage_config=str(base), algorithm=algorithm, use_shared_memory=False)


def osrm_route(engine, origin, destination, overview="full"):
    """The route with its whole line, in OSRM's quickest encoding, or None."""
    query = osrm.RouteParameters(
        coordinates=[origin[::-1], destination[::-1]], overview=overview, generate_hints=False
    )
    try:
        return engine.Route(query)["routes"][0]
    except RuntimeError:
        return None


def osrm_snap_m(engine, origin, destination):
    """How far OSRM moves the farther end. It leaves a small fragment for any distance."""
    query = osrm.RouteParameters(coordinates=[origin[::-1], destination[::-1]], overview="false")
    return max(waypoint["distance"] for waypoint in engine.Route(query)["waypoints"])


def osrm_table(engine, origins, destinations):
    """Durations and distances, left in OSRM's own objects."""
    query = osrm.TableParameters(
        coordinates=[(lon, lat) for lat, lon in (*origins, *destinations)],
        sources=list(range(len(origins))),
        destinations=list(range(len(origins), len(origins) + len(destinations))),
        annotations=["duration", "distance"],
        generate_hints=False,
    )
    return engine.Table(query)


class RoutingKit:
    """A CCH of our turn graph, in RoutingKit's own order, with time alone as the weight."""

    def __init__(self, network):
        self.graph, self.layout = network.core.turns.graph, network.core.turns.layout
        tail, head = owners(self.graph.first[FORWARD]).tolist(), self.graph.head.tolist()
        x, y = network.vertex_xy.T.tolist()
        order = routingkit_cch.compute_order_inertial(len(x), tail, head, y, x)
        self.cch = routingkit_cch.CCH(order, tail, head, True)
        times = np.where(
            network.weight < INFINITE, network.weight >> SHIFT & FIELD, ROUTINGKIT_CLOSED
        )
        self.weights = times.tolist()
        self.metric = routingkit_cch.CCHMetric(self.cch, self.weights)
        self.updater = routingkit_cch.CCHMetricPartialUpdater(self.cch)

    def vertex_on(self, roads):
        return self.layout.vertex_first[2 * np.asarray(roads, int)].tolist()

    def arcs_into(self, roads):
        first = self.graph.first[1][self.layout.vertex_first]
        spans = (self.graph.arc_into[first[2 * road] : first[2 * road + 2]] for road in roads)
        return np.concatenate(list(spans)).tolist()

    def close(self, arcs):
        self.updater.apply(self.metric, dict.fromkeys(arcs, ROUTINGKIT_CLOSED))

    def reopen(self, arcs):
        self.updater.apply(self.metric, {arc: self.weights[arc] for arc in arcs})

    def table(self, sources, targets):
        query = routingkit_cch.CCHOneToMany(self.metric, targets)
        return [query.distances_from(source) for source in sources]

    def times(self, pairs):
        query = routingkit_cch.CCHQuery(self.metric)
        return [query.run(source, target).distance for source, target in pairs]


def open_valhalla(extract, folder):
    tiles = Path(folder) / f"{extract.name}-valhalla"
    tiles.mkdir(parents=True, exist_ok=True)
    config, path = valhalla.get_config(tile_extract="", tile_dir=tiles), tiles / "valhalla.json"
    if not path.exists():
        path.write_text(json.dumps(config))
        builder = Path(valhalla.__file__).parent / "bin" / "valhalla_build_tiles"
        run_processes([builder, "-c", path, extract])
    return valhalla.Actor(config)


def valhalla_isochrone(actor, point, minutes):
    """The polygon as JSON text, which is the least that Valhalla returns."""
    query = {
        "locations": [{"lat": point[0], "lon": point[1]}],
        "costing": "auto",
        "contours": [{"time": minutes}],
        "polygons": True,
    }
    return actor.isochrone(json.dumps(query))
