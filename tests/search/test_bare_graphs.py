"""The searches on graphs that are no roads: ties, zero weights, parallel arcs, loops, no path."""

from itertools import pairwise, product

import networkx as nx
import numpy as np
import pytest

from roadroute.arrays import frozen
from roadroute.search.best_first import Plan, Space, grow_tree, shortest_path
from roadroute.search.bounds import Bounds, straight_line
from roadroute.search.climbing import Climb, climb_path
from roadroute.search.cost import INFINITE, SHIFT
from roadroute.search.customization import customize
from roadroute.search.graph import BACKWARD, FORWARD, Adjacency, seeds_of
from roadroute.search.hierarchy import contract
from roadroute.search.labels import label_path
from roadroute.search.landmarks import landmark_table
from roadroute.search.potentials import NegativeCycle, potentials

pytestmark = pytest.mark.kernels


class RandomGraph:
    def __init__(self, seed, *, parallel=True, weights=(0, 0, 1, 1, 2, 7, 50, 1000)):
        self.rng = rng = np.random.default_rng(seed)
        self.count = count = int(rng.integers(1, 16))
        arcs = rng.integers(count, size=(int(rng.integers(1, 4 * count)), 2))
        arcs = arcs[np.argsort(arcs[:, 0])] if parallel else np.unique(arcs, axis=0)
        self.tail, self.head = arcs.T
        self.xy = frozen(rng.integers(6, size=(count, 2)), float)
        weight = rng.choice(weights, len(arcs))
        if seed % 2:  # with no free arc, the straight line is a bound worth having
            weight += 9 * np.abs(self.xy[self.tail] - self.xy[self.head]).sum(axis=1).astype(int)
        self.weight = frozen(weight << SHIFT)
        self.graph = Adjacency.of(count, self.tail, self.head)
        self.by_slot, self.space = self.graph.by_slot(self.weight), Space.of(self.graph)
        self.oracle = nx.MultiDiGraph()
        self.oracle.add_nodes_from(range(count))
        self.oracle.add_weighted_edges_from(np.column_stack((arcs, self.weight)).tolist())

    def __repr__(self):
        return repr(list(self.oracle.edges(data="weight")))

    def trips(self):
        """Source, target and the least cost."""
        least = dict(nx.all_pairs_dijkstra_path_length(self.oracle))
        for source, target in product(range(self.count), repeat=2):
            yield source, target, least[source].get(target, INFINITE)

    def check(self, source, target, least, cost, path):
        assert min(cost, INFINITE) == least, (self, source, target)
        if least < INFINITE:
            path = path.tolist()
            assert (path[0], path[-1]) == (source, target), self
            assert nx.path_weight(self.oracle, path, "weight") == least, (self, path)

    def bounds(self):
        line = straight_line(self.graph, self.by_slot, self.xy)
        return Bounds(), line, line._replace(landmarks=landmark_table(self.graph, self.by_slot, 0))

    def search(self, source, target, bounds, plan):
        ends = seeds_of([source]), seeds_of([target])
        return shortest_path(self.graph, self.by_slot, self.space, *ends, bounds, plan)


@pytest.mark.parametrize("seed", range(30))
def test_every_search_with_a_queue(seed):
    case = RandomGraph(seed)
    for bounds, both_ways in product(case.bounds(), [False, True]):
        for source, target, least in case.trips():
            found = case.search(source, target, bounds, Plan(both_ways=both_ways))
            case.check(source, target, least, found.cost, found.path)


@pytest.mark.parametrize("seed", range(30))
def test_weighted_a_star_keeps_its_bound(seed):
    case = RandomGraph(seed)
    for bounds, epsilon in product(case.bounds()[1:], [1.2, 3.0]):
        for source, target, least in case.trips():
            found = case.search(source, target, bounds, Plan(epsilon=epsilon))
            assert (found.cost < INFINITE) == (least < INFINITE), case
            assert least <= found.cost <= epsilon * least, case


@pytest.mark.parametrize("seed", range(30))
def test_trees_in_both_directions(seed):
    case = RandomGraph(seed)
    least = np.array([cost for _, _, cost in case.trips()]).reshape(case.count, -1)
    for vertex in range(case.count):
        for side, expected in ((FORWARD, least[vertex]), (BACKWARD, least[:, vertex])):
            tree = grow_tree(case.graph, case.by_slot, case.space, seeds_of([vertex]), side)
            assert tree.tolist() == expected.tolist(), case


@pytest.mark.parametrize("seed", range(40))
def test_a_hierarchy_in_any_order_and_its_labels(seed):
    case = RandomGraph(seed, parallel=False)
    hierarchy = contract(case.graph, case.rng.permutation(case.count), np.empty((0, 2), np.int64))
    parts = hierarchy, customize(hierarchy, case.weight), Climb.of(hierarchy), case.graph.head
    for source, target, least in case.trips():
        ends = seeds_of([source]), seeds_of([target])
        case.check(source, target, least, *climb_path(*parts, *ends, INFINITE)[:2])
        case.check(source, target, least, *label_path(*parts, *ends)[:2])


@pytest.mark.parametrize("seed", range(60))
def test_potentials_or_else_a_negative_cycle(seed):
    case = RandomGraph(seed, weights=(-9, -1, 0, 3, 8, 20, 40))
    if nx.negative_edge_cycle(case.oracle):
        with pytest.raises(NegativeCycle) as raised:
            potentials(case.graph, case.weight)
        cycle = raised.value.vertices
        arcs = [case.oracle[u][v].values() for u, v in pairwise([*cycle, cycle[0]])]
        assert sum(min(arc["weight"] for arc in parallel) for parallel in arcs) < 0, case
        return
    potential = potentials(case.graph, case.weight)
    shifted = case.graph.by_slot(case.weight + potential[case.tail] - potential[case.head])
    assert (shifted >= 0).all(), case
    for source in range(case.count):
        tree = grow_tree(case.graph, shifted, case.space, seeds_of([source]))
        found = {
            vertex: cost - potential[source] + potential[vertex]
            for vertex, cost in enumerate(tree)
            if cost < INFINITE
        }
        assert found == nx.single_source_bellman_ford_path_length(case.oracle, source), case
