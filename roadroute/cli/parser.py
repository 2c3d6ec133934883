"""Every command and option. It imports nothing heavy."""

from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

_FORMATS = ".geojson, .gpkg, .parquet or .csv, or - for standard output"


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="roadroute",
        description="Legal road routes and closure studies. Times are free-flow: no congestion.",
        epilog="Exit status: 0 done, 1 no route, 2 bad input.",
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, module: str, summary: str, *groups: Any) -> ArgumentParser:
        added = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        added.set_defaults(module=module)
        for add_group in groups:
            add_group(added)
        return added

    app = command("app", "networks", "open the map in a browser")
    app.add_argument("network", nargs="?", metavar="NETWORK", help="a file or a sample's name")
    app.add_argument("--port", type=int, help="the default is the first free one from 8501")
    app.add_argument("--no-browser", action="store_true", help="do not open a browser")

    build = command("build", "networks", "build a network and save it", _settings)
    source = build.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "network", nargs="?", metavar="FILE", help="OSM data, GraphML or a line layer"
    )
    source.add_argument("--place", metavar="TEXT", help="a place to download")
    source.add_argument("--bbox", type=_numbers, metavar="W,S,E,N", help="a box to download")
    build.add_argument(
        "--margin-m", type=float, default=2000, help="download this far round it (2000)"
    )
    build.add_argument("--refresh", action="store_true", help="download again, whatever is cached")
    _output(build, "the .rrn file", required=True)

    info = command("info", "networks", "report on a network's data", _network)
    _output(info, f"also export the roads with their speeds: {_FORMATS}")

    route = command("route", "queries", "find one route", _network, _router, _trip)
    route.add_argument(
        "--via", action="append", default=[], metavar="LAT,LON", help="a stop; repeatable"
    )
    route.add_argument(
        "--algorithm",
        default="auto",
        metavar="NAME",
        help="dijkstra, astar, alt, bidirectional_dijkstra, bidirectional_astar, ch or hub_labels",
    )
    route.add_argument("--alternatives", action="store_true", help="up to three different routes")
    route.add_argument("--by-road", action="store_true", help="export one feature for each road")
    route.add_argument(
        "--heading", type=float, metavar="DEGREES", help="of a vehicle already moving"
    )
    route.add_argument(
        "--epsilon", type=float, default=1, help="weighted A*: accept this times the best cost"
    )
    route.add_argument("--max-seconds", type=float, default=float("inf"), help="a budget of time")
    route.add_argument("--max-settled", type=int, default=float("inf"), help="a budget of vertices")
    _output(route, f".gpx, {_FORMATS}; without it, directions are printed")

    routes = command("routes", "queries", "route a table of trips", _network, _router, _table, _job)
    routes.add_argument(
        "trips", metavar="TRIPS", help="a table with from_lat, from_lon, to_lat, to_lon"
    )
    routes.add_argument("--no-geometry", action="store_true", help="leave out the lines")
    _output(routes, _FORMATS, required=True)

    matrix = command(
        "matrix",
        "queries",
        "time every origin to every destination",
        _network,
        _router,
        _table,
        _job,
    )
    matrix.add_argument("origins", metavar="ORIGINS", help="a table with lat and lon, or a layer")
    matrix.add_argument(
        "destinations", nargs="?", metavar="DESTINATIONS", help="the default is ORIGINS"
    )
    matrix.add_argument(
        "--wide",
        nargs="?",
        const="duration_s",
        choices=("duration_s", "distance_m"),
        help="a column for each destination, instead of a row for each pair",
    )
    _output(matrix, ".csv or .parquet, or - for standard output", required=True)

    reach = command(
        "isochrones", "queries", "map what lies within some minutes", _network, _router, _table
    )
    ends = reach.add_mutually_exclusive_group(required=True)
    for flag in ("from", "to"):
        ends.add_argument(
            f"--{flag}",
            dest=f"{flag}_points",
            action="append",
            metavar="LAT,LON",
            help="a point (repeatable), or a table of places",
        )
    reach.add_argument("--minutes", type=_numbers, default=[5, 10, 15], metavar="5,10,15")
    reach.add_argument("--roads", action="store_true", help="the roads reached, instead of areas")
    _output(reach, _FORMATS, required=True)

    impact = command(
        "impact", "studies", "study closures and write a report", _network, _demand, _table, _job
    )
    impact.add_argument("scenarios", nargs="+", metavar="SCENARIO", help="several are compared")
    impact.add_argument(
        "--facilities", metavar="FILE", help="add their cover of the zones to the report"
    )
    impact.add_argument("--minutes", type=float, default=4, help="the limit for that cover (4)")
    impact.add_argument("--cost-per-hour", type=float, metavar="RATE", help="of a vehicle's time")
    impact.add_argument("--cost-per-km", type=float, metavar="RATE", help="of a vehicle's distance")
    _output(impact, "the folder for the report and its data", required=True, metavar="FOLDER")

    critical = command(
        "critical",
        "studies",
        "rank roads by the delay if each closed",
        _network,
        _scenario,
        _demand,
        _table,
        _job,
    )
    _output(critical, _FORMATS, required=True)

    coverage = command(
        "coverage", "studies", "count the people near a facility", _network, _scenario, _table
    )
    coverage.add_argument(
        "facilities", metavar="FACILITIES", help="a table with lat and lon, or a layer"
    )
    coverage.add_argument("--zones", required=True, metavar="FILE", help="a layer with population")
    coverage.add_argument("--minutes", type=float, default=4, help="the time limit (4)")
    coverage.add_argument(
        "--direction", choices=("from", "to"), default="from", help="the facilities"
    )
    _output(coverage, _FORMATS, required=True)

    command("compare", "queries", "run every algorithm on one trip", _network, _router, _trip)
    return parser


def _network(parser: ArgumentParser) -> None:
    parser.add_argument(
        "network", metavar="NETWORK", help="a .rrn or source file, la-serena or helsinki"
    )
    _settings(parser)


def _settings(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("network").add_argument
    add(
        "--profile",
        choices=("car", "bike", "foot"),
        help="the default is a saved network's, else car",
    )
    add("--speed", type=_pair, action="append", default=[], metavar="CLASS=KMH", help="repeatable")
    add("--way-speeds", metavar="FILE", help="a table with way_id, and speed_kmh or speed_factor")
    add("--driving-side", choices=("left", "right"), help="the default is read from roundabouts")
    add(
        "--tag",
        type=_pair,
        action="append",
        default=[],
        metavar="KEY=COLUMN",
        help="a line layer's column for an OSM key; repeatable",
    )


def _scenario(parser: ArgumentParser) -> None:
    parser.add_argument("--scenario", metavar="FILE", help="closures and other edits")


def _router(parser: ArgumentParser) -> None:
    _scenario(parser)
    add = parser.add_argument
    add("--cost", choices=("time", "distance", "turns"), default="time", help="what to minimise")
    add(
        "--avoid",
        type=lambda text: text.split(","),
        action="extend",
        default=[],
        metavar="tolls,motorways,ferries",
    )
    add("--max-snap-m", type=float, default=1000, help="how far from a road a point may be (1000)")


def _trip(parser: ArgumentParser) -> None:
    parser.add_argument("--from", dest="origin", required=True, metavar="LAT,LON")
    parser.add_argument("--to", dest="destination", required=True, metavar="LAT,LON")


def _table(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("tables").add_argument
    add(
        "--column",
        type=_pair,
        action="append",
        default=[],
        metavar="ROLE=HEADER",
        help="such as from_lat=Y1; repeatable",
    )
    add("--crs", help="of projected x and y columns, such as EPSG:32719")


def _demand(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("demand", "Without any, synthetic trips are used.").add_argument
    add("--trips", metavar="FILE", help="trips or, with --zones, a table of trips between zones")
    add("--zones", metavar="FILE", help="zones with population, and perhaps jobs")
    add("--trips-per-person", type=float, default=1, help="for zones without --trips (1)")


def _job(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("long jobs").add_argument
    add("--threads", type=int, help="the default is one for each core")
    add("--scheduler", metavar="ADDRESS", help="run on a Dask cluster")


def _output(
    parser: ArgumentParser, text: str, required: bool = False, metavar: str = "FILE"
) -> None:
    parser.add_argument("-o", "--output", required=required, metavar=metavar, help=text)


def _numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not numbers with commas between them") from None


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not of the form NAME=VALUE")
    return name.strip(), value
