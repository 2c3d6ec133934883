"""The commands that ask a Router."""

import math
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from roadroute.cli.options import inputs_of, job_of, print_lines, reading_of, router_of, say
from roadroute.errors import RoadrouteError
from roadroute.files.coordinates import parse_point
from roadroute.files.outputs import TABLE_EXTENSIONS, check_output
from roadroute.routing.route import Route, save_routes

NO_ROUTE = 1

_PLAIN_SEARCH = {
    "algorithm": "auto",
    "heading": None,
    "epsilon": 1,
    "max_seconds": math.inf,
    "max_settled": math.inf,
}


def route(options: Namespace) -> int:
    if options.output:
        check_output(options.output, inputs_of(options), (*TABLE_EXTENSIONS, ".gpx"))
    origin, destination, *via = map(
        parse_point, (options.origin, options.destination, *options.via)
    )
    tuning = {name: getattr(options, name) for name in _PLAIN_SEARCH}
    if options.alternatives and (via or tuning != _PLAIN_SEARCH):
        raise RoadrouteError(
            "--alternatives takes no --via, --algorithm, --heading, --epsilon, --max-seconds or "
            "--max-settled: drop one or the other."
        )
    router = router_of(options)
    if options.alternatives:
        found = router.alternatives(origin, destination)
    else:
        found = [router.route(origin, destination, via, **tuning)]
    best = found[0]
    if best.reason:
        say(best.reason)
    if not options.output:
        for each in found:
            _print_directions(each)
    elif best.geometry is not None or options.output == "-":
        save_routes(found, options.output, by_road=options.by_road)
        if best.status == "ok":
            say(_headline(best))
    return 0 if best.status == "ok" else NO_ROUTE


def _headline(route: Route) -> str:
    minutes, km = (route.duration_s or 0) / 60, (route.distance_m or 0) / 1000
    bound = f", at most {route.stats.epsilon:g} times the best" if route.stats.epsilon > 1 else ""
    return f"{minutes:,.1f} min free-flow, {km:,.2f} km{bound}"


def _print_directions(route: Route) -> None:
    if route.status == "ok":
        steps = (f"{step.distance_m:>9,.0f} m  {step.instruction}" for step in route.steps)
        print_lines(_headline(route), *steps)


def routes(options: Namespace) -> None:
    check_output(options.output, inputs_of(options))
    with_lines = not options.no_geometry and Path(options.output).suffix.lower() != ".csv"
    router = router_of(options)
    with job_of(options) as job:
        pieces = router.iter_routes(
            options.trips, geometry=with_lines, **reading_of(options), **job
        )
        _write_counting(pieces, options.output, "trips")


def matrix(options: Namespace) -> None:
    check_output(options.output, inputs_of(options))
    router = router_of(options)
    with job_of(options) as job:
        blocks = router.iter_matrix(
            options.origins, options.destinations, **reading_of(options), **job
        )
        counts: Counter[str] = Counter()

        def tables() -> Iterator[Any]:
            for block in blocks:
                counts.update(block.status_counts())
                yield block.to_wide(options.wide) if options.wide else block.to_long()

        _write(tables(), options.output)
    _say_counts(counts, "pairs")


def _write_counting(pieces: Iterator[Any], output: str, noun: str) -> None:
    counts: Counter[str] = Counter()

    def counted() -> Iterator[Any]:
        for piece in pieces:
            counts.update(piece["status"].value_counts().to_dict())
            yield piece

    _write(counted(), output)
    _say_counts(counts, noun)


def _write(tables: Any, output: str) -> None:
    from roadroute.files.exports import write_table

    write_table(tables, output)


def _say_counts(counts: Counter[str], noun: str) -> None:
    parts = ", ".join(f"{count:,} {status}" for status, count in counts.most_common() if count)
    say(f"{counts.total():,} {noun}: {parts or 'nothing to route'}. Times are free-flow.")


def isochrones(options: Namespace) -> int:
    check_output(options.output, inputs_of(options))
    given = options.from_points or options.to_points
    reached = router_of(options).isochrones(
        given[0] if len(given) == 1 else given,
        options.minutes,
        direction="from" if options.from_points else "to",
        kind="roads" if options.roads else "areas",
        **reading_of(options),
    )
    if reached.geometry.isna().all():
        # With --roads, the reason has come as a warning.
        if not options.roads:
            say(reached["reason"].fillna("No road is reached.").iloc[0])
        return NO_ROUTE
    _write(reached, options.output)
    say(f"Wrote {len(reached):,} {'roads' if options.roads else 'areas'}. Times are free-flow.")
    return 0


def compare(options: Namespace) -> int:
    from roadroute.routing.comparison import compare_algorithms

    ends = parse_point(options.origin), parse_point(options.destination)
    comparison = compare_algorithms(router_of(options), *ends)
    if comparison.route.reason:
        say(comparison.route.reason)
        return NO_ROUTE
    print_lines(*comparison.table.to_string(index=False).splitlines())
    return 0
