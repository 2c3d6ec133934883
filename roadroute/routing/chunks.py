"""Route one chunk of trips between snapped points, on the hierarchy."""

from typing import NamedTuple

import numpy as np

from roadroute.arrays import Array
from roadroute.routing.engine import Engine
from roadroute.routing.legs import NO_PASSES
from roadroute.search import trips
from roadroute.search.prices import BY_OWN_COST, BY_TIME
from roadroute.search.tables import split_costs


class Routed(NamedTuple):
    """Trip i has the passes `first[i]:first[i + 1]`. Figures are NaN without a route."""

    status: Array
    duration_s: Array
    distance_m: Array
    passes: Array
    first: Array


def route_chunk(engine: Engine, origins: Array, destinations: Array, with_passes: bool) -> Routed:
    needs_paths = with_passes or engine.roads.prices.measure == BY_OWN_COST
    room = engine.scratch.passes if needs_paths else NO_PASSES
    totals, passes, done, used = np.empty((len(origins), 6), np.int64), [NO_PASSES], 0, 0
    while done < len(origins):
        left = origins[done:], destinations[done:], totals[done:]
        count = trips.route_trips(engine.solver(), *left, room)
        if with_passes:
            passes.append(room[: totals[done + count - 1, trips.LAST_PASS]].copy())
            totals[done : done + count, trips.LAST_PASS] += used
            used += len(passes[-1])
        done += count
    if needs_paths:
        duration_s, distance_m = totals[:, trips.TOTAL_MS] / 1000, totals[:, trips.TOTAL_CM] / 100
    else:
        duration_s, distance_m = seconds_and_metres(engine, totals[:, trips.COST].copy())
    status = totals[:, trips.STATUS]
    duration_s[status != trips.OK] = distance_m[status != trips.OK] = np.nan
    first = np.append(0, totals[:, trips.LAST_PASS])
    return Routed(status, duration_s, distance_m, np.concatenate(passes), first)


def seconds_and_metres(engine: Engine, costs: Array) -> tuple[Array, Array]:
    """Read costs of time or of distance, which hold both. `costs` is overwritten."""
    primary, secondary = costs.view(float), np.empty(costs.shape)
    is_time = engine.roads.prices.measure == BY_TIME
    per_primary, per_secondary = (1000.0, 100.0) if is_time else (100.0, 1000.0)
    split_costs(costs.ravel(), per_primary, secondary.ravel(), per_secondary)
    return (primary, secondary) if is_time else (secondary, primary)
