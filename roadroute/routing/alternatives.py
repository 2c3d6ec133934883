"""Routes that really differ, by the plateau method.

A plateau is a run of turns that lies both in the tree of best paths from the origin and in that
to the destination. The route through a long plateau is a best path for much of its length, so it
has no pointless detour.
"""

import numpy as np

from roadroute.arrays import Array
from roadroute.network.connectivity import components
from roadroute.routing.engine import Engine
from roadroute.routing.legs import Leg, ends_of, leg_along
from roadroute.search.best_first import Space, grow_tree, path_through
from roadroute.search.graph import BACKWARD, FORWARD, NONE
from roadroute.search.trips import EDGE, PASS_CM

MOST_STRETCH = 1.4
MOST_SHARED = 0.7
LEAST_PLATEAU = 0.1
_MOST_CANDIDATES = 40


def other_legs(
    engine: Engine, origin: Array, destination: Array, best: Leg, count: int
) -> list[Leg]:
    ends = ends_of(engine, origin, destination)
    trees = _both_trees(engine, ends.sources, ends.targets)
    chosen, bias = [best], 2 * engine.roads.prices.bias
    for vertex in _plateau_middles(trees, ends.direct_cost, bias)[:_MOST_CANDIDATES]:
        if len(chosen) > count:
            break
        leg = leg_along(engine, origin, destination, ends, path_through(trees, int(vertex)))
        roads, lengths = leg.passes[:, EDGE] // 2, leg.passes[:, PASS_CM]
        shares = (
            lengths[np.isin(roads, other.passes[:, EDGE] // 2)].sum()
            / max(min(leg.length_cm, other.length_cm), 1)
            for other in chosen
        )
        if leg.length_cm and len(set(roads)) == len(roads) and max(shares) <= MOST_SHARED:
            chosen.append(leg)
    return chosen[1:]


def _both_trees(engine: Engine, sources: Array, targets: Array) -> Space:
    space: Space = engine.scratch.space
    cost, parent = np.empty_like(space.cost), np.empty_like(space.parent)
    for side, seeds in ((FORWARD, sources), (BACKWARD, targets)):
        cost[side] = grow_tree(engine.roads.graph, engine.weight_by_slot, space, seeds, side)
        parent[side] = space.parent[side]
    return space._replace(cost=cost, parent=parent)


def _plateau_middles(trees: Space, direct_cost: int, bias: int) -> Array:
    """A vertex of each good plateau, those that cost little and are long first."""
    total = trees.cost.sum(axis=0)
    least = min(total.min(), direct_cost) - bias
    total = total - bias
    vertices = np.flatnonzero(total <= least + abs(least) * (MOST_STRETCH - 1))
    before = trees.parent[FORWARD, vertices]
    is_shared = before != NONE
    is_shared[is_shared] = trees.parent[BACKWARD, before[is_shared]] == vertices[is_shared]
    plateau = components(before[is_shared], vertices[is_shared], len(total), "weak")[vertices]
    # A plateau's length counts the arc into its first vertex: a single long road is one, too.
    reached = trees.cost[FORWARD]
    entered_at = np.where(before == NONE, reached[vertices], reached[before % len(total)])
    length = np.bincount(plateau, reached[vertices] - entered_at)[plateau]
    one_each = np.unique(plateau, return_index=True)[1]
    good = one_each[length[one_each] >= LEAST_PLATEAU * abs(least)]
    return vertices[good[np.argsort(total[vertices[good]] - length[good] / 2, kind="stable")]]
