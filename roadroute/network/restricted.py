"""Keep through trips off private and destination-only roads.

Each vertex on such a road becomes two. The first is for trips that start among those roads and
have not yet left them: no turn from a public road leads to it. The second is for trips that have
entered them to end there: no turn leads from it to a public road. No path can then pass through,
whatever is closed, and no search needs to know why.
"""

import numpy as np

from roadroute.arrays import Array, membership, offsets, owners
from roadroute.search.ends import Layout


def split_restricted(
    vertex_first: Array, tail: Array, head: Array, is_public: Array, is_gated: Array
) -> tuple[Array, Array, Array, Array]:
    """The new `vertex_first`, and the new arcs by tail: their ends, and the old arc of each."""
    counts, edge = np.diff(vertex_first), owners(vertex_first)
    new_first = offsets(counts * (2 - is_public))
    starting = np.arange(len(edge)) + (new_first - vertex_first)[edge]
    ending = starting + (counts * ~is_public)[edge]
    from_public, to_public = is_public[edge[tail]], is_public[edge[head]]
    first_leg = np.flatnonzero(~from_public)
    later_leg = np.flatnonzero(~to_public | (from_public & ~is_gated))
    tails = np.append(starting[tail[first_leg]], ending[tail[later_leg]])
    heads = np.append(starting[head[first_leg]], ending[head[later_leg]])
    order = np.argsort(tails, kind="stable")
    return new_first, tails[order], heads[order], np.append(first_leg, later_leg)[order]


def starts_in_public(junction: Array, is_public: Array, part: Array) -> Array:
    """Whether each edge starts at a junction with a public road that its own road connects to.

    A public stub beyond a barrier there does not count: it is no way in or out.
    """
    road_part = np.repeat(part.reshape(-1, 2).min(axis=1), 2)
    places = junction.astype(np.int64) << 32 | road_part
    return membership(places[np.repeat(is_public.reshape(-1, 2).any(axis=1), 2)])(places)


def twins(layout: Layout) -> tuple[Array, Array]:
    """The two vertices that each restricted one became."""
    edge, vertex = layout.vertex_edge, np.arange(len(layout.vertex_edge))
    half = (np.diff(layout.vertex_first) // 2 * ~layout.is_public)[edge]
    is_first = vertex < layout.vertex_first[edge] + half
    return vertex[is_first], (vertex + half)[is_first]
