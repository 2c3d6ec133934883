import math
import random

import networkx as nx
import pytest

import roadroute as rr
from roadroute.graphs.graph import HEURISTICS
from tests.support.random_graphs import assert_shortest, random_graph, warehouse


def wander(world, heuristic, rng):
    """Move and change weights at random, and check each plan against a fresh search."""
    here, goal = rng.choices(list(world), k=2)
    planner = rr.Graph.from_networkx(world).planner(here, goal, heuristic)
    for _ in range(40):
        path = planner.path()
        least = nx.single_source_dijkstra_path_length(world, here).get(goal)
        assert_shortest(world, path, here, goal, least)
        for _ in range(rng.randint(1, 3)):
            if rng.random() < 0.4:
                here = rng.choice(path.nodes[1:3] or list(world))
                planner.move_to(here)
                continue
            edges = rng.choice([nx.utils.pairwise(path.nodes), world.edges, world.edges])
            u, v = rng.choice([*edges, rng.choices(list(world), k=2)])
            weight = rng.choice([math.inf, math.inf, 1, 2, 7, rng.uniform(0.3, 3)])
            planner.update(u, v, weight)
            world.add_edge(u, v, weight=weight)
            if weight == math.inf:
                world.remove_edge(u, v)


@pytest.mark.parametrize("heuristic", HEURISTICS)
def test_each_plan_on_a_grid_equals_a_fresh_search(heuristic):
    for seed in range(12):
        wander(warehouse(9, seed, diagonals=seed % 2), heuristic, random.Random(seed))


@pytest.mark.parametrize("weights", ["ties", "floats"])
def test_each_plan_on_a_random_graph_equals_a_fresh_search(weights):
    for seed in range(0, 60, 2):
        wander(random_graph(seed, weights), None, random.Random(seed))


def test_a_repair_is_less_work_than_the_first_plan_and_leaves_the_graph_alone():
    graph = rr.Graph.from_networkx(warehouse(40))
    planner = graph.planner((0, 0), (39, 39), "manhattan")
    first = planner.path()
    planner.move_to(first.nodes[3])
    planner.update(*first.nodes[3:5], math.inf)
    second = planner.path()
    assert second.nodes[0] == first.nodes[3]
    assert second.nodes[1] != first.nodes[4]
    assert second.stats.settled < first.stats.settled / 10
    assert graph.shortest_path(*first.nodes[3:5]).cost == 1


@pytest.mark.parametrize("weight", [0, -1, math.nan, None])
def test_a_new_weight_must_be_positive(weight):
    with pytest.raises(rr.RoadrouteError, match="above zero"):
        rr.Graph.from_arrays([0], [1], [1]).planner(0, 1).update(0, 1, weight)


def test_a_graph_with_free_edges_gets_no_planner():
    with pytest.raises(rr.RoadrouteError, match="above zero"):
        rr.Graph.from_arrays([0], [1], [0]).planner(0, 1)
