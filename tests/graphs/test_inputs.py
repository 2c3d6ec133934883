import math
import random

import networkx as nx
import pytest

import roadroute as rr
from roadroute import limits


def test_weights_are_read_as_networkx_reads_them():
    given = nx.MultiDiGraph()
    given.add_edges_from([("a", "b", {"km": 5}), ("a", "b", {"km": 2}), ("b", "c"), ("a", "c")])
    given.edges["a", "c", 0]["km"] = 9

    def hide_the_shortcut(u, v, edges):
        return None if (u, v) == ("a", "c") else 10 * len(edges)

    for weight, cost in [("km", 3), ("weight", 1), (None, 1), (hide_the_shortcut, 30)]:
        assert rr.Graph.from_networkx(given, weight).shortest_path("a", "c").cost == cost
        assert nx.shortest_path_length(given, "a", "c", weight) == cost


def test_infinity_blocks_an_edge_and_xy_may_add_nodes():
    graph = rr.Graph.from_arrays([0, 1], [1, 2], [1, math.inf], xy=[(0, 0), (1, 0), (2, 0), (3, 0)])
    assert graph.distances(0).tolist() == [0, 1, math.inf, math.inf]


def test_a_negative_cycle_is_refused_by_name():
    given = nx.DiGraph()
    given.add_weighted_edges_from([("s", "a", 1), ("a", "b", 1), ("b", "c", -3), ("c", "a", 1)])
    with pytest.raises(rr.RoadrouteError, match="negative weight") as refusal:
        rr.Graph.from_networkx(given)
    assert all(step in str(refusal.value) for step in ("'a' -> 'b'", "'b' -> 'c'", "'c' -> 'a'"))
    assert "'s'" not in str(refusal.value)


def test_climbs_and_descents_that_cancel_are_no_negative_cycle():
    grid, rng = nx.grid_2d_graph(8, 8), random.Random(1)
    height = {node: rng.uniform(0, 100) for node in grid}
    graph = rr.Graph.from_networkx(grid, lambda u, v, _: 9.81 * (height[v] - height[u]))
    expected = 9.81 * (height[7, 7] - height[0, 0])
    assert graph.shortest_path((0, 0), (7, 7)).cost == pytest.approx(expected)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        (([0], [1], [math.nan]), "from 0 to 1 weighs nan"),
        (([0], [1], [-math.inf]), "weighs -inf"),
        (([0], [0], [-1]), "Going round 0 -> 0"),
        (([0], [1], ["far"]), "not all numbers"),
        (([0], [1], [1, 2]), "shape"),
        (([0], [-1], [1]), "not a node"),
        (([0], [0.5], [1]), "not a node"),
        (([0], [10**10], [1]), "past the limit"),
        (([], [], []), "no nodes"),
        (([0], [2], [1], [(0, 0)]), "shape"),
        (([0], [1], [1], [(0, 0), (0, math.nan)]), "position"),
        (([0, 1, 2], [1, 2, 0], [1, 1e30, 1e30]), "too far apart"),
        (([0, 1, 2], [1, 2, 0], [0.1, 0.2, 1e15]), "too far apart"),
    ],
)
def test_bad_arrays_are_refused(arrays, message):
    with pytest.raises(rr.RoadrouteError, match=message):
        rr.Graph.from_arrays(*arrays)


def test_bad_graphs_are_refused():
    with pytest.raises(rr.RoadrouteError, match="No edge has the attribute 'lenght'"):
        rr.Graph.from_networkx(nx.path_graph(3), "lenght")
    with pytest.raises(rr.RoadrouteError, match="not a NetworkX graph"):
        rr.Graph.from_networkx([(0, 1)])
    with pytest.raises(rr.RoadrouteError, match="from_networkx"):
        rr.Graph(nx.path_graph(3))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": 3}, "no node 3"),
        ({"target": -1}, "no node -1"),
        ({"target": "a"}, "no node 'a'"),
        ({"algorithm": "magic"}, "no algorithm"),
        ({"algorithm": "bfs"}, "equal weights"),
        ({"algorithm": "zero_one_bfs"}, "0 or one positive"),
        ({"heuristic": "crow"}, "no heuristic"),
        ({"heuristic": "octile"}, "x and y"),
        ({"algorithm": "dijkstra", "heuristic": "landmarks"}, "A heuristic needs"),
        ({"epsilon": 0.5}, "at least 1"),
        ({"epsilon": 2}, "no negative costs"),
        ({"algorithm": "ch", "max_settled": 5}, "A budget needs"),
    ],
)
def test_bad_queries_are_refused(options, message):
    graph = rr.Graph.from_arrays([0, 1], [1, 2], [-1, 2])
    with pytest.raises(rr.RoadrouteError, match=message):
        graph.shortest_path(**{"source": 0, "target": 2} | options)


def test_too_many_pairs_are_refused():
    with pytest.raises(rr.LimitError, match="one source at a time"):
        rr.Graph.from_arrays([0], [20_000], [1]).all_pairs()


def test_a_graph_without_small_cuts_gets_no_hierarchy(monkeypatch):
    monkeypatch.setattr(limits, "GRAPH_HIERARCHY_HEIGHT", 30)
    with pytest.raises(rr.LimitError, match="use the algorithm alt"):
        rr.Graph.from_networkx(nx.complete_graph(40)).shortest_path(0, 1, "ch")
