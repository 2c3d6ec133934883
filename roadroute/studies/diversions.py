"""A way round each closed stretch."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby

import geopandas as gpd
import numpy as np
import pandas as pd

from roadroute.arrays import Array, frozen, offsets
from roadroute.network.frames import WGS84
from roadroute.network.lines import pass_lines
from roadroute.network.network import Network
from roadroute.network.roads import turn_angle
from roadroute.routing.directions import choices_after, compass_point
from roadroute.routing.effects import Effect, closed_stretches
from roadroute.routing.engine import Engine
from roadroute.routing.legs import NO_PASSES, Leg, find_leg
from roadroute.routing.router import Router
from roadroute.search.method import Method
from roadroute.search.nearest import FRACTION, ROAD
from roadroute.search.prices import TIME_MS
from roadroute.search.trips import EDGE, OK, PASS_CM, PASS_MS

# A road counts this many times slower for each class that it is below the closed one.
LOWER_CLASS_PENALTY = 2.0
# Where the closure's own junctions offer no way round, try this far back and on along the street.
_REACHES_M = (0, 500, 2000, 8000)
_STRAIGHT_ON_DEGREES = 60


def diversions(router: Router) -> gpd.GeoDataFrame:
    network, usual = router.network, Router(router.network).engine
    roads = network.core.roads
    preferring = cache(lambda rank: _preferring(router.engine, rank))
    chains = list(_closed_chains(router.engine.network, router.effects))
    passes, added = [], []
    for chain in chains:
        rank = int(roads.rank[np.array(chain) >> 1].max())
        leg = _way_round(preferring(rank), router.engine, chain)
        ends = (
            (_junction(leg.passes[0, EDGE]), _junction(int(leg.passes[-1, EDGE]) ^ 1))
            if len(leg.passes)
            else None
        )
        before = find_leg(usual, *ends, Method("ch")) if ends else leg
        passes.append(leg.passes)
        now = leg.passes[:, [PASS_MS, PASS_CM]].sum(axis=0) if ends else np.full(2, np.nan)
        added.append([*now, *(now - (before.time_ms, before.length_cm))])

    firsts = np.array([chain[0] for chain in chains], np.int64)
    figures = np.array(added).reshape(-1, 4) / (1000, 100, 1000, 100)
    columns = network.describe_roads(firsts >> 1) | {
        "direction": pd.array([compass_point(roads.bearing[edge]) for edge in firsts], "str"),
        "status": pd.array(["ok" if len(rows) else "no_route" for rows in passes], "str"),
        "via": pd.array([_streets(network, rows) for rows in passes], "str"),
        **dict(zip(("duration_s", "distance_m", "added_s", "added_m"), figures.T, strict=True)),
    }
    first = offsets(np.array([len(rows) for rows in passes], np.int64))
    lines = pass_lines(roads.shapes, np.concatenate([NO_PASSES, *passes]), first)
    table = gpd.GeoDataFrame(columns, geometry=lines, crs=WGS84)
    return table.iloc[np.argsort(-roads.rank[firsts >> 1].astype(int), kind="stable")].reset_index(
        drop=True
    )


def _straight_on(network: Network, edge: int, backwards: bool = False) -> int | None:
    """The edge by which the same street goes on, or by which it came."""
    roads = network.core.roads
    choices = choices_after(network, edge ^ backwards, against=backwards)

    def misfit(choice: int) -> tuple[bool, float]:
        bend = abs(float(turn_angle(roads, edge ^ backwards, choice)))
        is_other = network.names[choice >> 1] != network.names[edge >> 1]
        return bend > _STRAIGHT_ON_DEGREES and len(choices) > 1, bend + 45 * is_other

    best = min(choices, key=misfit, default=None)
    return None if best is None or misfit(best)[0] else best ^ backwards


def _closed_chains(network: Network, effects: list[Effect]) -> Iterator[list[int]]:
    """Runs of closed edges that follow one another along a street."""
    closed = set(closed_stretches(effects).edge.tolist())
    onward = {}
    for edge in closed:
        after = _straight_on(network, edge)
        if (
            after is not None
            and after in closed
            and _straight_on(network, after, backwards=True) == edge
        ):
            onward[edge] = after
    for start in sorted(closed - set(onward.values())):
        chain = [start]
        while chain[-1] in onward:
            chain.append(onward[chain[-1]])
        yield chain


def _preferring(engine: Engine, rank: int) -> Engine:
    prices, network = engine.roads.prices, engine.network
    classes_below = np.clip(
        min(rank, 5) - np.repeat(network.core.roads.rank, 2).astype(int), 0, None
    )
    edges = prices.edges.copy()
    edges[:-1, TIME_MS] = np.minimum(
        edges[:-1, TIME_MS] * LOWER_CLASS_PENALTY**classes_below, 1 << 27
    )
    return Engine(network, prices._replace(edges=frozen(edges)))


def _junction(edge: float) -> Array:
    """A snap on the junction where an edge starts."""
    snap = np.zeros(5)
    snap[ROAD], snap[FRACTION] = divmod(int(edge), 2)
    return snap


def _street_beyond(network: Network, edge: int, backwards: bool, reach_m: float) -> list[int]:
    """`edge`, and the edges that lead away from it along its street."""
    edges = [edge]
    while reach_m > 0 and (more := _straight_on(network, edges[-1], backwards)) not in (
        None,
        *edges,
    ):
        edges.append(int(more or 0))
        reach_m -= network.core.roads.shapes.length_m[edges[-1] >> 1]
    return edges


def _way_round(preferring: Engine, real: Engine, chain: list[int]) -> Leg:
    """The part of the preferred route that is off the closed street, at its real times."""
    for reach_m in _REACHES_M:
        before = _street_beyond(real.network, chain[0], True, reach_m)
        after = _street_beyond(real.network, chain[-1], False, reach_m)
        ends = _junction(before[-1]), _junction(after[-1] ^ 1)
        leg = find_leg(preferring, *ends, Method("ch"), timed_by=real)
        is_off = ~np.isin(leg.passes[:, EDGE], before + after)
        if leg.status == OK and leg.length_cm and is_off.any():
            rows = np.flatnonzero(is_off)
            return Leg(OK, leg.passes[rows[0] : rows[-1] + 1])
    return Leg(leg.status)


def _streets(network: Network, passes: Array) -> str | None:
    names = filter(None, network.names[passes[:, EDGE].astype(np.int64) >> 1])
    return ", ".join(name for name, _ in groupby(names)) or None
