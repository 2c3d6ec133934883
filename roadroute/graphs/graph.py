"""The Graph: shortest paths on any graph."""

import logging
import math
import os
import time
from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from roadroute import limits
from roadroute.errors import LimitError, RoadrouteError
from roadroute.graphs.engine import HEURISTICS, Engine
from roadroute.graphs.inputs import Arcs, Weight, array_arcs, networkx_arcs
from roadroute.graphs.planner import Planner
from roadroute.graphs.queries import ALGORITHMS, check_fit, fill_distances, find_path
from roadroute.graphs.results import GraphPath
from roadroute.search.method import Method, Stats
from roadroute.search.paths import weigh_path

__all__ = ["ALGORITHMS", "HEURISTICS", "Graph"]

_log = logging.getLogger("roadroute")
_ROWS_PER_CHUNK = 64


class Graph:
    """A fixed copy of a weighted graph, safe to share between threads.

    Make one with `from_networkx` or `from_arrays`. Weights may be zero or negative, and infinity
    blocks an edge. NaN and negative cycles are refused.
    """

    def __init__(self, arcs: Arcs) -> None:
        if not isinstance(arcs, Arcs):
            raise RoadrouteError("Make a Graph with Graph.from_networkx or Graph.from_arrays.")
        self._engine = Engine(arcs)

    @classmethod
    def from_networkx(cls, graph: Any, weight: Weight = "weight") -> "Graph":
        """Copy a NetworkX graph: directed or not, with parallel edges or without.

        Parameters
        ----------
        graph
            The nodes' attributes `x` and `y` are their positions. A node that is a pair of
            numbers, as in `networkx.grid_2d_graph`, is its own position.
        weight
            As in NetworkX: an attribute, with 1 for edges that lack it; None to count edges; or
            a function of (u, v, attributes) that returns None to hide an edge. On a multigraph,
            that function gets the attributes of all edges from u to v, by key.
        """
        return cls(networkx_arcs(graph, weight))

    @classmethod
    def from_arrays(cls, tail: Any, head: Any, weight: Any, xy: Any = None) -> "Graph":
        """A directed graph whose edge i leads from `tail[i]` to `head[i]`.

        Nodes are numbered from 0, and `xy` has a row for each.
        """
        return cls(array_arcs(tail, head, weight, xy))

    def __repr__(self) -> str:
        graph = self._engine.graph
        return f"<Graph of {graph.vertex_count:,} nodes and {len(graph.head):,} directed edges>"

    @cached_property
    def nodes(self) -> pd.Index:
        """The nodes, in the order of `distances` and `all_pairs`."""
        return pd.Index(self._engine.nodes.names, tupleize_cols=False)

    @property
    def precision(self) -> float:
        """Searches round each weight up to a multiple of this."""
        return self._engine.precision

    def shortest_path(
        self,
        source: Hashable,
        target: Hashable,
        algorithm: str = "auto",
        heuristic: str | None = None,
        *,
        epsilon: float = 1.0,
        max_seconds: float = math.inf,
        max_settled: float = math.inf,
    ) -> GraphPath:
        """The shortest path between two nodes. With none, its status is "no_route".

        Parameters
        ----------
        algorithm
            One of `ALGORITHMS`, which all give the same cost. "auto" is "astar" given a
            heuristic or an epsilon, and else "bidirectional_dijkstra", which prepares nothing.
        heuristic
            One of `HEURISTICS`. Each is scaled from the graph's edges, so none can mislead.
        epsilon
            Above 1, weighted A*: quicker, but the path may cost up to this many times the best.
        max_seconds, max_settled
            A budget for the search. When it runs out, the status is "out_of_budget".
        """
        started, engine = time.perf_counter(), self._engine
        if algorithm == "auto":
            algorithm = "bidirectional_dijkstra" if heuristic is None and epsilon == 1 else "astar"
        method = Method(algorithm, epsilon, max_seconds, max_settled)
        check_fit(engine, method, heuristic)
        found = find_path(
            engine, engine.nodes.vertex(source), engine.nodes.vertex(target), method, heuristic
        )
        status, cost = "no_route" if found.is_complete else "out_of_budget", None
        if found.is_complete and len(found.path):
            status, cost = "ok", weigh_path(engine.graph, engine.given, found.path)
        seconds = time.perf_counter() - started
        stats = Stats(method.algorithm, found.settled, found.max_queue, seconds, epsilon)
        return GraphPath(status, engine.nodes.named(found.path), cost, stats)

    def distances(self, source: Hashable) -> pd.Series:
        """The least cost from `source` to each node: infinity where there is no path."""
        started, row = time.perf_counter(), np.empty(len(self.nodes))
        fill_distances(self._engine, self._engine.nodes.vertex(source), row)
        _log.debug("distances nodes=%d seconds=%.6f", len(row), time.perf_counter() - started)
        return pd.Series(row, self.nodes, name="distance", copy=False)

    def all_pairs(self) -> pd.DataFrame:
        """As `distances`, with a row for each source and a column for each target."""
        started, count = time.perf_counter(), len(self.nodes)
        if count**2 > limits.MATRIX_CELLS_IN_MEMORY:
            raise LimitError(
                f"{count:,} nodes make {count**2:,} pairs, past the limit of "
                f"{limits.MATRIX_CELLS_IN_MEMORY:,}: call distances for one source at a time."
            )
        table = np.empty((count, count))

        def fill_chunk(start: int) -> None:
            for source in range(start, min(start + _ROWS_PER_CHUNK, count)):
                fill_distances(self._engine, source, table[source])

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(fill_chunk, range(0, count, _ROWS_PER_CHUNK)))
        _log.debug("all_pairs nodes=%d seconds=%.6f", count, time.perf_counter() - started)
        return pd.DataFrame(table, self.nodes, self.nodes, copy=False)

    def planner(self, start: Hashable, goal: Hashable, heuristic: str | None = None) -> Planner:
        """A D* Lite planner for a robot that moves while weights, all positive, change.

        Its changes are its own: this graph stays as it is.
        """
        return Planner(self._engine, start, goal, heuristic)
