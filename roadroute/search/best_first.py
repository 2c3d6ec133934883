"""One search with a queue: Dijkstra, A*, ALT, weighted A* and their bidirectional forms.

A vertex's key is its cost plus a potential. One way, the potential is the bound to the target.
Both ways, it is half the difference of the bounds to both ends, so that the two searches see
the same reduced weights and may stop once their least keys add up to the best path found.
A one-way search is the same loop, in which the backward side only holds its seeds.
"""

import math
import time
from typing import NamedTuple

import numpy as np

from roadroute.arrays import Array
from roadroute.search import heap
from roadroute.search.bounds import COLUMNS, FAR, Bounds, aim, estimate
from roadroute.search.cost import INFINITE
from roadroute.search.graph import BACKWARD, FORWARD, NONE, Adjacency, seeds_of
from roadroute.search.jit import inlined, lean_kernel, step, u32, u64

# The slots of `Space.state`. The first two pairs are indexed by side.
_SIZE, _FLOOR, _SETTLED, _MAX_QUEUE, _BEST, _MEETING = 0, 2, 4, 5, 6, 7
_VERTICES_PER_TURN = 4
_VERTICES_BETWEEN_CHECKS = 4096
_NO_SEEDS = seeds_of([])


class Space(NamedTuple):
    """One thread's scratch space, by side. `order` lists `2 * vertex + side` as settled."""

    cost: Array
    parent: Array
    is_settled: Array
    order: Array
    keys: Array
    items: Array
    goal: Array
    state: Array

    @classmethod
    def of(cls, graph: Adjacency) -> "Space":
        vertices = graph.vertex_count
        slots = len(graph.head) + vertices + heap.SPARE_SLOTS
        return cls(
            np.full((2, vertices), INFINITE),
            np.empty((2, vertices), np.uint32),
            np.zeros((2, vertices), np.bool_),
            np.empty(2 * vertices, np.uint32),
            np.empty((2, slots), np.int64),
            np.empty((2, slots), np.uint32),
            np.zeros((2, COLUMNS + 2), np.int32),
            np.zeros(8, np.int64),
        )

    def settled(self) -> tuple[Array, Array]:
        """The vertices of the last search, in order, and the side that settled each."""
        order = self.order[: self.state[_SETTLED]]
        return order >> 1, order & 1


class Plan(NamedTuple):
    """How to search. Paths that cost more than `limit` are not followed."""

    side: int = FORWARD
    both_ways: bool = False
    epsilon: float = 1.0
    limit: int = INFINITE


class Found(NamedTuple):
    """With no path cheaper than the one to beat, `path` is empty."""

    cost: int
    path: Array
    settled: int
    max_queue: int
    is_complete: bool = True


def shortest_path(
    graph: Adjacency,
    weight: Array,
    space: Space,
    sources: Array,
    targets: Array,
    bounds: Bounds = Bounds(),  # noqa: B008
    plan: Plan = Plan(),  # noqa: B008
    to_beat: int = INFINITE,
    max_settled: float = math.inf,
    max_seconds: float = math.inf,
) -> Found:
    """Search between two sets of seeds, until done or out of budget."""
    deadline = time.perf_counter() + max_seconds
    batch = _VERTICES_BETWEEN_CHECKS if max_seconds < math.inf else 1 << 20
    _start(space, bounds, plan, sources, targets, to_beat)
    settled, is_complete = 0, False
    while not is_complete:
        settled = int(min(settled + batch, max_settled))
        is_complete = _advance(graph, weight, space, bounds, plan, settled)
        if settled + 1 > max_settled or time.perf_counter() > deadline:
            break
    settled, max_queue, best, meeting = space.state[_SETTLED:].tolist()
    return Found(best, path_through(space, meeting), settled, max_queue, is_complete)


def grow_tree(
    graph: Adjacency,
    weight: Array,
    space: Space,
    seeds: Array,
    side: int = FORWARD,
    limit: int = INFINITE,
) -> Array:
    """The cost between the seeds and every vertex: a view of `space`, valid until its next use."""
    plan = Plan(side, limit=limit)
    ends = (seeds, _NO_SEEDS) if side == FORWARD else (_NO_SEEDS, seeds)
    shortest_path(graph, weight, space, *ends, plan=plan)
    return space.cost[side, :]


def path_through(space: Space, vertex: int) -> Array:
    """The vertices from a source to `vertex`, and on to a target if the search found one."""
    path = np.empty(_trace(space.cost, space.parent, vertex, space.order[:0]), np.uint32)
    _trace(space.cost, space.parent, vertex, path)
    return path


@lean_kernel
def _trace(cost: Array, parent: Array, vertex: int, path: Array) -> int:
    """Count the path's vertices, and write them if there is room."""
    if vertex == NONE:
        return 0
    before, at = 0, vertex
    while parent[FORWARD, at] != NONE:
        before, at = before + 1, parent[FORWARD, at]
    length = 0
    for side in range(2):
        position, at = before, vertex
        while at != NONE and cost[side, at] < INFINITE:
            if len(path):
                path[position] = at
            length = max(length, position + 1)
            position, at = position + 2 * side - 1, parent[side, at]
    return length


@inlined
def _potential(bounds: Bounds, goal: Array, plan: Plan, side: int, vertex: int) -> int:
    ahead = estimate(bounds, goal[BACKWARD], 1, vertex)
    if plan.both_ways:
        half = (ahead - estimate(bounds, goal[FORWARD], -1, vertex)) << (bounds.shift - 1)
        return half if side == FORWARD else -half
    if plan.epsilon != 1:
        ahead = int(min(ahead * plan.epsilon, FAR))
    return ahead << bounds.shift


@step
def _forget(space: Space) -> None:
    """Undo the last search, in time that grows with that search alone."""
    for entry in space.order[: space.state[_SETTLED]]:
        space.cost[entry & 1, entry >> 1] = INFINITE
        space.is_settled[entry & 1, entry >> 1] = False
    for side in range(2):
        for vertex in space.items[side, : space.state[_SIZE + side]]:
            space.cost[side, vertex] = INFINITE
    space.state[:] = 0


@lean_kernel
def _start(
    space: Space, bounds: Bounds, plan: Plan, sources: Array, targets: Array, to_beat: int
) -> None:
    _forget(space)
    state = space.state
    state[_BEST], state[_MEETING] = to_beat, NONE
    for side in range(2):
        seeds = targets if side else sources
        if len(seeds):
            floor = INFINITE
            for row in range(len(seeds)):
                floor = min(floor, seeds[row, 1])
            state[_FLOOR + side] = floor
            aim(bounds, seeds, floor, 2 * side - 1, space.goal[side])
    for side in range(2):
        seeds = targets if side else sources
        for row in range(len(seeds)):
            vertex, cost = u32(seeds[row, 0]), seeds[row, 1]
            if cost < space.cost[side, vertex]:
                space.cost[side, vertex], space.parent[side, vertex] = cost, NONE
                key = cost + _potential(bounds, space.goal, plan, side, vertex)
                heap.push(space.keys[side], space.items[side], state[_SIZE + side], key, vertex)
                state[_SIZE + side] += 1


@lean_kernel
def _advance(
    graph: Adjacency, weight: Array, space: Space, bounds: Bounds, plan: Plan, until_settled: int
) -> bool:
    """Settle vertices in key order. True once no cheaper path can exist."""
    state, side = space.state, plan.side
    while True:
        far_key, until = state[_FLOOR + 1 - side], until_settled
        if plan.both_ways:
            side = FORWARD if state[_SIZE + FORWARD] <= state[_SIZE + BACKWARD] else BACKWARD
            far_key, until = (
                space.keys[1 - side, 0],
                min(until, state[_SETTLED] + _VERTICES_PER_TURN),
            )
        if _settle(graph, weight, space, bounds, plan, side, far_key, until):
            return True
        if until == until_settled:
            return False


@inlined
def _settle(
    graph: Adjacency,
    weight: Array,
    space: Space,
    bounds: Bounds,
    plan: Plan,
    side: int,
    far_key: int,
    until: int,
) -> bool:
    """One side's turn, while the least key of the other side stays `far_key`."""
    state, keys, items = space.state, space.keys[side], space.items[side]
    first, others, weights = graph.first[side], graph.other[side], weight[side]
    costs, parent, is_settled = space.cost[side], space.parent[side], space.is_settled[side]
    size, settled, best, far_costs = (
        state[_SIZE + side],
        state[_SETTLED],
        state[_BEST],
        space.cost[1 - side],
    )
    is_guided, can_meet = bounds.pace > 0 or len(bounds.landmarks) > 0, state[_SIZE + 1 - side] > 0
    longest = size
    while size and keys[0] + far_key < best and settled < until:
        vertex = items[0]
        heap.pop(keys, items, size)
        size -= 1
        if is_settled[vertex]:
            continue
        is_settled[vertex], space.order[u64(settled)] = True, 2 * vertex + side
        settled += 1
        so_far = costs[vertex]
        if can_meet and so_far + far_costs[vertex] < best:
            best, state[_MEETING] = so_far + far_costs[vertex], vertex
        for slot in range(first[vertex], first[vertex + 1]):
            other, cost = others[slot], so_far + weights[slot]
            if cost < costs[other] and cost <= plan.limit:
                if plan.epsilon > 1 and is_settled[other]:
                    continue  # weighted A* keeps its bound without going back
                costs[other], parent[other] = cost, vertex
                if is_guided:
                    cost += _potential(bounds, space.goal, plan, side, other)
                heap.push(keys, items, size, cost, other)
                size += 1
        longest = max(longest, size)
    state[_SIZE + side], state[_SETTLED], state[_BEST] = size, settled, best
    state[_MAX_QUEUE] = max(state[_MAX_QUEUE], longest + plan.both_ways * state[_SIZE + 1 - side])
    return bool(size == 0 or keys[0] + far_key >= best)
