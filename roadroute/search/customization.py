"""Customization: give a hierarchy's shortcuts their costs, and take shortcuts apart again."""

from typing import NamedTuple

import numpy as np

from roadroute.arrays import Array
from roadroute.search.cost import CLOSED, INFINITE
from roadroute.search.graph import FORWARD, NONE
from roadroute.search.hierarchy import Hierarchy
from roadroute.search.jit import i64, inlined, lean_kernel, step, u64


class Metric(NamedTuple):
    """The weight of each arc and the cost of each shortcut.

    `halves` remembers how shortcuts were taken apart. Threads may race to fill it, since they
    would all write the same word.
    """

    weight: Array
    cost: Array
    halves: Array


def customize(hierarchy: Hierarchy, weight: Array) -> Metric:
    shortcuts = len(hierarchy.arc)
    metric = Metric(weight, np.empty(shortcuts, np.int64), np.zeros(shortcuts, np.int64))
    _customize(hierarchy, metric, np.empty(hierarchy.height, np.int64))
    return metric


@lean_kernel
def _customize(hierarchy: Hierarchy, metric: Metric, by_depth: Array) -> None:
    for row in range(u64(len(hierarchy.first) - 1)):
        price_row(hierarchy, metric, row, by_depth)
        for shortcut in range(hierarchy.first[row], hierarchy.first[row + u64(1)]):
            metric.cost[shortcut] = by_depth[hierarchy.top_depth[shortcut]]


@inlined
def price_row(hierarchy: Hierarchy, metric: Metric, row: int, by_depth: Array) -> None:
    """Each shortcut costs the least of its own arc and its triangles, whose rows are done."""
    top_depth, cost, next_row = hierarchy.top_depth, metric.cost, row + u64(1)
    for shortcut in range(hierarchy.first[row], hierarchy.first[next_row]):
        arc = hierarchy.arc[shortcut]
        by_depth[top_depth[shortcut]] = CLOSED if arc == NONE else metric.weight[arc]
    for triangle in range(hierarchy.triangle_first[row], hierarchy.triangle_first[next_row]):
        down = cost[hierarchy.triangles[triangle, 0]]
        for onward in range(hierarchy.triangles[triangle, 1], hierarchy.triangles[triangle, 2]):
            by_depth[top_depth[onward]] = min(by_depth[top_depth[onward]], down + cost[onward])


@inlined
def find_shortcut(hierarchy: Hierarchy, start: int, stop: int, top_depth: int) -> int:
    """The shortcut in `start:stop`, a part of one row, whose upper end has this depth, or -1."""
    low, high = i64(start), i64(stop)
    while low < high:
        middle = (low + high) >> 1
        if hierarchy.top_depth[middle] < top_depth:
            low = middle + 1
        else:
            high = middle
    return low if low < stop and hierarchy.top_depth[low] == top_depth else -1


@inlined
def halves_of(hierarchy: Hierarchy, metric: Metric, shortcut: int) -> tuple[int, int]:
    """The two shortcuts that one stands for, in travel order, or (`NONE`, its arc)."""
    halves = metric.halves[shortcut]
    if not halves:
        halves = metric.halves[shortcut] = _take_apart(hierarchy, metric, shortcut)
    return (halves >> 32) & NONE, halves & NONE


@step
def _take_apart(hierarchy: Hierarchy, metric: Metric, shortcut: int) -> int:
    """Ties go to the arc, then to the first triangle: a rule that no weight affects.

    So a path stays the chosen one for as long as it is best and no other gets cheaper.
    """
    cost, row, arc = metric.cost[shortcut], hierarchy.row[shortcut], hierarchy.arc[shortcut]
    if arc == NONE or metric.weight[arc] != cost:
        for triangle in range(hierarchy.triangle_first[row], hierarchy.triangle_first[row + 1]):
            down, start, stop = hierarchy.triangles[triangle]
            if metric.cost[down] <= cost < INFINITE:
                onward = find_shortcut(hierarchy, start, stop, hierarchy.top_depth[shortcut])
                if onward >= 0 and metric.cost[down] + metric.cost[onward] == cost:
                    down = i64(down)
                    return down << 32 | onward if row & 1 == FORWARD else onward << 32 | down
    return i64(-1 << 32 | arc)
