import logging
import math
import random
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest

import roadroute as rr
from roadroute.graphs.graph import HEURISTICS
from tests.support.random_graphs import WEIGHTS, assert_shortest, random_graph, warehouse

ANY_WEIGHTS = [
    *("auto", "dijkstra", "bidirectional_dijkstra", "astar", "alt", "bidirectional_astar"),
    *("ch", "hub_labels", "bellman_ford"),
]
SOME_WEIGHTS = {"equal": ["bfs", "zero_one_bfs"], "zero_one": ["zero_one_bfs"]}


@pytest.mark.parametrize("weights", WEIGHTS)
def test_every_exact_algorithm_equals_networkx(weights):
    for seed in range(48):
        given = random_graph(seed, weights)
        graph, rng = rr.Graph.from_networkx(given), random.Random(seed)
        methods = [(name, None) for name in ANY_WEIGHTS + SOME_WEIGHTS.get(weights, [])]
        for heuristic in HEURISTICS if seed % 3 else ["landmarks"]:
            methods += [("astar", heuristic), ("bidirectional_astar", heuristic)]
        for _ in range(12):
            source, target = rng.choices(list(given), k=2)
            least = nx.single_source_bellman_ford_path_length(given, source).get(target)
            for method in methods:
                path = graph.shortest_path(source, target, *method)
                assert_shortest(given, path, source, target, least)


@pytest.mark.parametrize("weights", WEIGHTS)
def test_distances_and_all_pairs_equal_networkx(weights):
    for seed in range(16):
        given = random_graph(seed, weights)
        graph = rr.Graph.from_networkx(given)
        table = graph.all_pairs()
        assert list(table.index) == list(table.columns) == list(given)
        for row, (source, least) in enumerate(nx.all_pairs_bellman_ford_path_length(given)):
            expected = {node: least.get(node, math.inf) for node in given}
            assert graph.distances(source).to_dict() == pytest.approx(expected, rel=1e-10)
            assert table.iloc[row].to_dict() == pytest.approx(expected, rel=1e-10)


def test_all_pairs_of_several_chunks_can_be_read_by_node():
    grid = warehouse(15, diagonals=True)
    graph = rr.Graph.from_networkx(grid)
    table = graph.all_pairs()
    np.testing.assert_allclose(table, nx.floyd_warshall_numpy(grid))
    assert table.at[(0, 0), (14, 14)] == graph.distances((0, 0))[(14, 14)] > 19


@pytest.mark.parametrize("heuristic", HEURISTICS)
def test_no_heuristic_misleads_on_diagonal_moves_and_weighted_astar_keeps_its_bound(heuristic):
    grid = warehouse(30, diagonals=True, blocked=0.3)
    graph, least = rr.Graph.from_networkx(grid), nx.single_source_dijkstra_path_length(grid, (0, 0))
    exact_work = hasty_work = 0
    for target in list(least)[::7]:
        exact = graph.shortest_path((0, 0), target, heuristic=heuristic)
        assert_shortest(grid, exact, (0, 0), target, least[target])
        for epsilon in (1.05, 1.5, 1e30, 3):
            hasty = graph.shortest_path((0, 0), target, heuristic=heuristic, epsilon=epsilon)
            assert hasty.cost == pytest.approx(nx.path_weight(grid, hasty.nodes, "weight"))
            assert hasty.cost <= epsilon * least[target]
            assert (hasty.nodes[-1], hasty.stats.epsilon) == (target, epsilon)
        exact_work, hasty_work = exact_work + exact.stats.settled, hasty_work + hasty.stats.settled
    assert hasty_work < exact_work


def test_astar_goes_straight_across_a_million_cells():
    cell = np.arange(1000 * 1000).reshape(1000, 1000)
    one, two = np.append(cell[:-1], cell[:, :-1]), np.append(cell[1:], cell[:, 1:])
    xy = np.column_stack(np.divmod(cell.ravel(), 1000))
    graph = rr.Graph.from_arrays(np.append(one, two), np.append(two, one), [1] * 2 * len(one), xy)
    path = graph.shortest_path(cell[3, 5], cell[990, 900], heuristic="manhattan")
    assert path.cost == 987 + 895
    assert path.stats.settled == len(path.nodes)


@pytest.mark.parametrize("heuristic", ["manhattan", "landmarks"])
def test_astar_goes_straight_when_a_step_is_a_fraction(heuristic):
    graph = rr.Graph.from_networkx(nx.grid_2d_graph(30, 30), lambda *_: 0.1)
    path = graph.shortest_path((2, 2), (28, 27), heuristic=heuristic)
    assert path.cost == pytest.approx(5.1) == graph.planner((2, 2), (28, 27)).path().cost
    assert path.stats.settled == len(path.nodes)


def test_one_huge_weight_does_not_blunt_the_bounds():
    grid = warehouse(30, blocked=0)
    grid.add_edge((0, 0), (0, 1), weight=10**12)
    graph = rr.Graph.from_networkx(grid)
    for heuristic in ("manhattan", "landmarks"):
        path = graph.shortest_path((2, 2), (28, 27), heuristic=heuristic)
        assert path.cost == 51
        assert path.stats.settled < 100


@pytest.mark.parametrize("algorithm", ANY_WEIGHTS)
def test_large_whole_weights_are_exact(algorithm):
    big = 2**51
    graph = rr.Graph.from_arrays([0, 1, 0], [1, 2, 2], [big, big + 1, 2 * big + 2])
    path = graph.shortest_path(0, 2, algorithm)
    assert (path.nodes, path.cost) == ([0, 1, 2], 2 * big + 1)


@pytest.mark.parametrize("scale", [1e-320, 1e-30, 1, 1e300])
def test_weights_of_any_magnitude(scale):
    graph = rr.Graph.from_arrays([0, 1, 0], [1, 2, 2], np.array([1, 1, 2.01]) * scale)
    assert graph.shortest_path(0, 2).nodes == [0, 1, 2]
    assert graph.distances(0)[2] == 2 * scale


@pytest.mark.parametrize("given", [nx.star_graph(5000), nx.path_graph(5000), nx.empty_graph(3)])
def test_a_hierarchy_needs_no_positions(given):
    path = rr.Graph.from_networkx(given).shortest_path(1, len(given) - 1, "ch")
    assert path.cost == nx.shortest_path_length(given, 1).get(len(given) - 1)
    assert path.stats.settled < 100


@pytest.mark.parametrize("algorithm", ["auto", "dijkstra", "astar"])
@pytest.mark.parametrize("budget", [{"max_settled": 20.5}, {"max_seconds": 1e-9}])
def test_a_spent_budget_gives_a_partial_path(algorithm, budget):
    grid = warehouse(100, blocked=0)
    graph = rr.Graph.from_networkx(grid)
    path = graph.shortest_path((0, 0), (99, 99), algorithm, **budget)
    assert (path.status, path.cost, path.nodes[0]) == ("out_of_budget", None, (0, 0))
    assert nx.is_path(grid, path.nodes)
    assert len(path.nodes) > 2
    assert path.stats.settled <= budget.get("max_settled", len(grid))
    assert graph.shortest_path((0, 0), (99, 99), algorithm).cost == 198


def test_threads_share_a_graph():
    grid = warehouse(40)
    graph, least = rr.Graph.from_networkx(grid), nx.shortest_path_length(grid, (0, 0))
    jobs = [(target, name) for target in list(grid)[::9] for name in [*ANY_WEIGHTS, "bfs"]]
    with ThreadPoolExecutor(6) as pool:
        costs = list(pool.map(lambda job: graph.shortest_path((0, 0), *job).cost, jobs))
    assert costs == [least.get(target) for target, _ in jobs]


def test_a_query_logs_one_line_that_names_no_node(caplog):
    graph = rr.Graph.from_networkx(nx.path_graph(["home", "clinic"]))
    with caplog.at_level(logging.DEBUG, "roadroute"):
        graph.shortest_path("home", "clinic", "dijkstra")
    (line,) = [record.message for record in caplog.records if record.levelno == logging.DEBUG]
    assert line.startswith("algorithm=dijkstra status=ok settled=2 ")
    assert "clinic" not in line
