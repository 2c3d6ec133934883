"""The closure study and the ranking of roads. Each function prints a row."""

import statistics

import numpy as np

import roadroute as rr
from benchmarks.measuring import as_time, print_race, print_row, race, seconds_of


def study(case):
    """From a table of a million trips to the summary and the flows, with nothing kept."""
    trips, scenarios = case.all_trips(1000), case.closures(20, 13)

    def run(scenario, threads):
        case.network.forget("matches")
        found = rr.impact(case.network, scenario, rr.Demand.from_trips(trips), threads=threads)
        return found.summary, found.roads

    left = [scenario for _, scenario in scenarios]
    times = race(lambda: run(left.pop(), 1), lambda: run(left.pop(), 2))
    print_row(
        "A study of 1,000 x 1,000 points, with flows",
        "",
        "",
        as_time(times[0]),
        "",
        as_time(times[1]),
    )


def critical(case):
    trips, kit = case.all_trips(200), case.routingkit
    ranking = rr.critical_roads(case.network, trips)
    ours = race(
        *(lambda n=n: rr.critical_roads(case.network, trips, threads=n) for n in (1, 2)), rounds=1
    )
    used = ranking[ranking["flow"] > 0]
    sources, targets = (kit.vertex_on(case.roads_at(side)) for side in case.places(200))
    random, whole, updates = np.random.default_rng(0), [], []
    for road in random.choice(used["road_id"], 100, replace=False):
        arcs = kit.arcs_into([road])
        closing = seconds_of(lambda arcs=arcs: kit.close(arcs))
        whole.append(seconds_of(lambda: kit.table(sources, targets)))
        updates.append(closing + seconds_of(lambda arcs=arcs: kit.reopen(arcs)))
    updating = statistics.mean(updates) * len(used)
    job = f"Rank {len(used):,} used roads for 200 x 200 points"
    print_race(
        job, "RoutingKit, requerying all", updating + statistics.mean(whole) * len(used), *ours
    )
    # A cleverer script would requery, road by road, only its trips or else the whole table.
    pairs = list(zip(sources * 10, random.choice(targets, 2000).tolist(), strict=True))
    per_trip = seconds_of(lambda: kit.times(pairs)) / len(pairs)
    requerying = np.minimum(used["flow"] * per_trip, statistics.mean(whole)).sum()
    print_race("The same", "RoutingKit, requerying each road's trips", updating + requerying, *ours)


ROWS = (study, critical)
