"""Choose landmarks and tabulate the costs to and from them."""

import numpy as np

from roadroute.arrays import Array, frozen
from roadroute.search.best_first import Space, grow_tree
from roadroute.search.bounds import COLUMNS, FAR, LANDMARKS
from roadroute.search.cost import FIELD, INFINITE, SHIFT
from roadroute.search.graph import BACKWARD, FORWARD, Adjacency, seeds_of


def landmark_table(graph: Adjacency, weight: Array, start: int) -> Array:
    """The table that `Bounds.landmarks` describes.

    Each landmark is the vertex with the longest round trip to those chosen before it, so they
    spread round the rim of the strongly connected part that holds `start`. Only the primary
    field counts: the bounds of a graph with lower weights still hold.
    """
    weight = frozen(np.where(weight < INFINITE, weight & ~FIELD, INFINITE))
    space = Space.of(graph)

    def costs(vertex: int, side: int) -> Array:
        tree = grow_tree(graph, weight, space, seeds_of([vertex]), side)
        return np.asarray(np.minimum(tree >> SHIFT, FAR).astype(np.int32))

    out, back = costs(start, FORWARD), costs(start, BACKWARD)
    remoteness = np.where((out < FAR) & (back < FAR), out + back, -1)
    table = np.empty((graph.vertex_count, COLUMNS), np.int32)
    for k in range(LANDMARKS):
        landmark = int(remoteness.argmax())
        out, back = costs(landmark, FORWARD), costs(landmark, BACKWARD)
        table[:, k], table[:, LANDMARKS + k] = back, -out
        remoteness = np.minimum(remoteness, out + back)
    return frozen(table)
