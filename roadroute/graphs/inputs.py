"""Users' graphs, checked and turned into numbered nodes and arcs."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from roadroute import limits
from roadroute.arrays import Array, frozen
from roadroute.errors import LimitError, RoadrouteError

Weight = str | Callable[[Any, Any, Any], float | None] | None


class Nodes:
    """The user's names for vertices. A `range` names each by its own number."""

    def __init__(self, names: Sequence[Hashable]) -> None:
        if not names:
            raise RoadrouteError("The graph has no nodes: add some before searching it.")
        self.names = names
        self._numbers = None if isinstance(names, range) else {n: v for v, n in enumerate(names)}

    def vertex(self, name: Any) -> int:
        try:
            if self._numbers is not None:
                return self._numbers[name]
            if 0 <= name < len(self.names) and name == int(name):
                return int(name)
        except (KeyError, TypeError, ValueError):
            pass
        raise RoadrouteError(
            f"The graph has no node {name!r}: give one of its nodes, such as {self.names[0]!r}."
        )

    def named(self, vertices: Array) -> list[Any]:
        numbers: list[int] = vertices.tolist()
        return numbers if self._numbers is None else [self.names[v] for v in numbers]


class Arcs(NamedTuple):
    """A graph as given. An undirected one has each edge in both directions."""

    nodes: Nodes
    tail: Array
    head: Array
    weight: Array
    xy: Array | None
    is_directed: bool = True


def networkx_arcs(graph: Any, weight: Weight) -> Arcs:
    if not hasattr(graph, "adjacency"):
        raise RoadrouteError(
            f"A {type(graph).__name__} is not a NetworkX graph: for arrays, use Graph.from_arrays."
        )
    nodes, is_multigraph = Nodes(list(graph)), graph.is_multigraph()
    is_named = not callable(weight) and weight not in (None, "weight")
    if is_named and graph.size() and all(w is None for *_, w in graph.edges(data=weight)):
        raise RoadrouteError(f"No edge has the attribute {weight!r}: name one that holds weights.")
    tails, heads, weights = [], [], []
    for u, neighbours in graph.adjacency():
        tail = nodes.vertex(u)
        for v, edge in neighbours.items():
            for attributes in edge.values() if is_multigraph and not callable(weight) else [edge]:
                tails.append(tail)
                heads.append(nodes.vertex(v))
                if callable(weight):
                    weights.append(math.inf if (given := weight(u, v, edge)) is None else given)
                else:
                    weights.append(attributes.get(weight, 1))
    ends = np.array([tails, heads], np.int64)
    numbers = _numbers(weights, "weights", (len(tails),))
    return Arcs(nodes, ends[0], ends[1], numbers, _positions(graph), graph.is_directed())


def array_arcs(tail: Any, head: Any, weight: Any, xy: Any) -> Arcs:
    shape = (np.size(tail),)
    ends = np.array([_numbers(tail, "tails", shape), _numbers(head, "heads", shape)])
    if not (np.isfinite(ends) & (ends >= 0) & (ends == np.floor(ends))).all():
        raise RoadrouteError("A tail or a head is not a node: number the nodes 0, 1, 2 and so on.")
    count = int(ends.max(initial=-1)) + 1
    if count > limits.GRAPH_NODES:
        raise LimitError(
            f"Node {count - 1:,} is past the limit of {limits.GRAPH_NODES:,} nodes: number the "
            "nodes from 0, as pandas.factorize does."
        )
    if xy is not None:
        count = max(count, np.size(xy) // 2)
        xy = frozen(_numbers(xy, "positions in xy", (count, 2)))
        if not np.isfinite(xy).all():
            raise RoadrouteError("xy holds NaN or infinity: give every node a position, or none.")
    tail, head = ends.astype(np.int64)
    return Arcs(Nodes(range(count)), tail, head, _numbers(weight, "weights", shape), xy)


def _numbers(values: Any, what: str, shape: tuple[int, ...]) -> Array:
    try:
        numbers = np.array(values, float)
    except (TypeError, ValueError, OverflowError) as error:
        raise RoadrouteError(f"The {what} are not all numbers ({error}).") from error
    if numbers.shape != shape:
        raise RoadrouteError(f"The {what} have the shape {numbers.shape}: give {shape}.")
    return numbers


def _positions(graph: Any) -> Array | None:
    """Each node's `x` and `y`, or the node itself where it is a pair, as in NetworkX's grids."""
    pairs = [(at["x"], at.get("y")) if "x" in at else node for node, at in graph.nodes.items()]
    try:
        xy = _numbers(pairs, "positions", (len(pairs), 2))
    except RoadrouteError:
        return None
    return frozen(xy) if np.isfinite(xy).all() else None
