"""Small seeded NetworkX graphs, full of what trips a search up, and checks of paths on them."""

import random

import networkx as nx
import pytest

WEIGHTS = {
    "ties": lambda rng: rng.randint(1, 3),
    "zeros": lambda rng: rng.choice([0, 0, 0, 1, 5]),
    "zero_one": lambda rng: rng.choice([0, 2.5]),
    "equal": lambda rng: 7,
    "floats": lambda rng: 10 ** rng.uniform(-3, 3),
    "negative": lambda rng: rng.randint(0, 4),
}
KINDS = [nx.DiGraph, nx.MultiDiGraph, nx.Graph, nx.MultiGraph]


def random_graph(seed, weights):
    """It has loops, parallel edges and unreachable nodes. One in three has no positions."""
    rng = random.Random(seed)
    graph = KINDS[seed % (2 if weights == "negative" else 4)]()
    nodes = [rng.choice([n, f"n{n}", (n, "a")]) for n in range(rng.randint(1, 40))]
    for node in nodes:
        graph.add_node(node, **({"x": rng.randint(0, 6), "y": rng.random()} if seed % 3 else {}))
    height = {node: rng.randint(0, 20) * (weights == "negative") for node in nodes}
    for _ in range(rng.randint(0, 4 * len(nodes))):
        u, v = rng.choices(nodes, k=2)
        graph.add_edge(u, v, weight=WEIGHTS[weights](rng) + (height[v] - height[u]))
    return graph


def warehouse(side, seed=0, blocked=0.2, diagonals=False):
    """A grid with shelves at random, but never in a corner."""
    rng, grid = random.Random(seed), nx.grid_2d_graph(side, side)
    if diagonals:
        for x, y in nx.grid_2d_graph(side - 1, side - 1):
            grid.add_edges_from([((x, y), (x + 1, y + 1)), ((x + 1, y), (x, y + 1))], weight=2**0.5)
    inner = [node for node in grid if not {*node} <= {0, 1, side - 2, side - 1}]
    grid.remove_nodes_from([node for node in inner if rng.random() < blocked])
    nx.set_edge_attributes(grid, {e: grid.edges[e].get("weight", 1) for e in grid.edges}, "weight")
    return grid


def assert_shortest(graph, path, source, target, least):
    """`least` is NetworkX's cost, or None."""
    if least is None:
        assert (path.status, path.nodes, path.cost) == ("no_route", [], None)
        return
    assert (path.status, path.nodes[0], path.nodes[-1]) == ("ok", source, target)
    assert len(set(path.nodes)) == len(path.nodes)
    expected = least if isinstance(least, int) else pytest.approx(least, rel=1e-10)
    assert path.cost == expected
    assert nx.path_weight(graph, path.nodes, "weight") == expected
