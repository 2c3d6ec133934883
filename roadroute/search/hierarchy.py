"""Contraction: the shortcuts of a customizable contraction hierarchy, which no weight affects."""

from typing import NamedTuple

import numpy as np

from roadroute.arrays import Array, frozen, owners
from roadroute.errors import LimitError
from roadroute.search.graph import FORWARD, NONE, Adjacency
from roadroute.search.jit import i64, lean_kernel, step, u32


class Hierarchy(NamedTuple):
    """Vertices are known by rank, which is the postorder of the elimination tree.

    So the ranks `subtree_start[r]` to r are r's subtree, every shortcut joins a vertex to one of
    its ancestors, and that ancestor can be named by its depth alone.

    Row `2 * r + side` holds the shortcuts `first[row]:first[row + 1]`: those out of r on side
    `FORWARD`, those into r on side `BACKWARD`, by the depth of their upper end. `arc` is the
    graph's arc between the same ends, or `NONE`. Only shortcuts that some path can use exist.

    `triangles[triangle_first[row]:triangle_first[row + 1]]` lists the ways to get round a row's
    shortcuts through a lower vertex, as (shortcut between r and that vertex, start, stop), where
    `start:stop` are that vertex's shortcuts on to vertices above r.
    """

    rank: Array
    parent: Array
    depth: Array
    subtree_start: Array
    first: Array
    top_depth: Array
    row: Array
    arc: Array
    triangle_first: Array
    triangles: Array

    @property
    def height(self) -> int:
        return int(self.depth.max()) + 1


def contract(
    graph: Adjacency, importance: Array, kin: Array, max_height: int = 1 << 16
) -> Hierarchy:
    """Contract the vertices from least to most important. The graph has no parallel arcs.

    `kin` is rows of (group, vertex). Each group ends up on one branch of the tree, so that one
    label can serve an end point whose seeds are all in a group.
    """
    count = graph.vertex_count
    tail, head = owners(graph.first[FORWARD]), graph.head
    position = np.empty(count, np.uint32)
    position[np.argsort(importance, kind="stable")] = np.arange(count)
    members = np.sort(kin[:, 0].astype(np.int64) << 32 | position[kin[:, 1]])
    same_group = members[1:] >> 32 == members[:-1] >> 32
    one = np.concatenate((position[tail], members[:-1][same_group].astype(np.uint32)))
    two = np.concatenate((position[head], members[1:][same_group].astype(np.uint32)))
    links = np.sort(np.maximum(one, two).astype(np.int64) << 32 | np.minimum(one, two))

    tree = np.full((5, count), NONE, np.uint32)
    _grow_tree(links, tree)
    postorder, parent, depth, subtree_start = tree[:4]
    if depth.max() >= max_height:
        raise LimitError(
            f"The graph is too tightly knit for a hierarchy, which would be {depth.max() + 1:,} "
            f"nodes high (the limit is {max_height:,}): use the algorithm alt."
        )
    rank = postorder[position]

    rows = 2 * np.minimum(rank[tail], rank[head]) + (rank[head] < rank[tail])
    arcs = np.flatnonzero(tail != head)
    arcs = arcs[np.argsort(rows[arcs], kind="stable")]
    given = np.column_stack((rows, np.maximum(rank[tail], rank[head]), np.arange(len(rows))))
    shortcuts = _add_shortcuts(depth, given[arcs].astype(np.uint32))
    first, top_depth, row, arc, triangle_first, triangles = shortcuts
    return Hierarchy(
        *map(frozen, (rank, parent, depth, subtree_start, first)),
        *map(frozen, (top_depth, row, arc, triangle_first, triangles)),
    )


@lean_kernel
def _grow_tree(links: Array, tree: Array) -> None:
    """Liu's elimination tree from sorted `upper << 32 | lower` links, renumbered in postorder."""
    postorder, parent, depth, subtree_start, above = tree[0], tree[1], tree[2], tree[3], tree[4]
    shortcut, size, free = parent, depth, subtree_start  # borrowed until the last loops
    for link in links:
        upper, at = link >> 32, link & NONE
        while at != upper:
            onward, shortcut[at] = shortcut[at], upper
            if onward == NONE:
                above[at] = onward = upper
            at = onward
    size[:] = 1
    for vertex in range(len(above)):
        if above[vertex] != NONE:
            size[above[vertex]] += size[vertex]
    free_for_roots = len(above)
    for vertex in range(len(above) - 1, -1, -1):
        if above[vertex] == NONE:
            postorder[vertex] = free_for_roots - 1
            free_for_roots -= size[vertex]
        else:
            postorder[vertex] = free[above[vertex]] - 1
            free[above[vertex]] -= size[vertex]
        free[vertex] = postorder[vertex]
    for vertex in range(len(above)):
        parent[postorder[vertex]] = NONE if above[vertex] == NONE else postorder[above[vertex]]
        subtree_start[postorder[vertex]] = postorder[vertex] + 1 - size[vertex]
    for rank in range(len(above) - 1, -1, -1):
        depth[rank] = 0 if parent[rank] == NONE else depth[parent[rank]] + 1


class _Draft(NamedTuple):
    """`waiting[row]` and `next_waiting` chain the shortcuts that lead down from a row's vertex."""

    first: Array
    top: Array
    row: Array
    arc: Array
    triangle_first: Array
    triangles: Array
    waiting: Array
    next_waiting: Array
    top_at_depth: Array
    arc_at_depth: Array


def _add_shortcuts(depth: Array, given: Array) -> tuple[Array, ...]:
    """`given` is the graph's arcs as (row, upper end, arc), by row."""
    rows, room = 2 * len(depth), 8 * len(given) + 8

    def blank(*shape: int) -> Array:
        return np.empty(shape, np.uint32)

    while True:
        draft = _Draft(
            *(blank(rows + 1), blank(room), blank(room), blank(room)),
            *(blank(rows + 1), blank(room, 3), blank(rows), blank(room)),
            *(blank(depth.max() + 1), blank(depth.max() + 1)),
        )
        if _fill_rows(depth, given, draft):
            break
        room *= 4
    count = draft.first[-1]
    return (
        draft.first,
        depth.astype(np.uint16)[draft.top[:count]],
        draft.row[:count],
        draft.arc[:count],
        draft.triangle_first,
        draft.triangles[: draft.triangle_first[-1]],
    )


@lean_kernel
def _fill_rows(depth: Array, given: Array, draft: _Draft) -> bool:
    """A row is its vertex's own arcs, plus whatever a lower neighbour reaches above it."""
    draft.waiting[:] = draft.top_at_depth[:] = draft.arc_at_depth[:] = NONE
    count = next_given = draft.first[0] = draft.triangle_first[0] = 0
    for row in range(len(draft.waiting)):
        if count + depth[row >> 1] > len(draft.top):
            return False
        highest = _gather_triangles(depth, draft, row)
        while next_given < len(given) and given[next_given, 0] == row:
            top = given[next_given, 1]
            draft.top_at_depth[depth[top]] = top
            draft.arc_at_depth[depth[top]] = given[next_given, 2]
            highest = min(highest, depth[top])
            next_given += 1
        for level in range(highest, depth[row >> 1]):
            top = draft.top_at_depth[level]
            if top != NONE:
                draft.top[count], draft.row[count] = top, row
                draft.arc[count] = draft.arc_at_depth[level]
                draft.top_at_depth[level] = draft.arc_at_depth[level] = NONE
                top_row = 2 * top + 1 - (row & 1)
                draft.next_waiting[count], draft.waiting[top_row] = draft.waiting[top_row], count
                count += 1
        draft.first[row + 1] = count
    return True


@step
def _gather_triangles(depth: Array, draft: _Draft, row: int) -> int:
    """List a row's triangles, mark the vertices that they reach, and return the least depth."""
    count, highest = i64(draft.triangle_first[row]), depth[row >> 1]
    down = draft.waiting[row]
    while down != NONE:
        lower_row = draft.row[down] ^ 1
        start = stop = draft.first[lower_row]
        for onward in range(start, draft.first[lower_row + 1]):
            top = draft.top[onward]
            if top <= row >> 1:
                break
            draft.top_at_depth[depth[top]] = top
            stop = u32(onward + 1)
        if start < stop:
            highest = min(highest, depth[draft.top[start]])
            triangle = draft.triangles[count]
            triangle[0], triangle[1], triangle[2] = down, start, stop
            count += 1
        down = draft.next_waiting[down]
    draft.triangle_first[row + 1] = count
    return i64(highest)
