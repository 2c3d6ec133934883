"""Time every algorithm, and race our Dijkstra against SciPy's, igraph's and rustworkx's.

python -m benchmarks.algorithms --extract milan.osm.pbf --dimacs FOLDER
"""

import argparse
from functools import partial

import igraph
import numpy as np
import pandas as pd
import rustworkx
from scipy.sparse import csgraph, csr_array

import roadroute as rr
from benchmarks.dimacs import read_dimacs
from benchmarks.measuring import as_time, print_header, print_row, race, seconds_of, street_points
from roadroute.routing.legs import ALGORITHMS

EPSILON = 1.5


def compare_algorithms(title, search, pairs, *others):
    """`search` is `Router.route` or `Graph.shortest_path`. Figures are means over the pairs."""
    print_header(title, "Algorithm", "First use", "One query", "Settled", "Speed-up", "Worst cost")
    exact = [(name, 1) for name in (*ALGORITHMS[1:], *others)]
    best = slowest = None
    for name, epsilon in [*exact, ("astar", EPSILON), ("alt", EPSILON)]:
        query = partial(search, algorithm=name, epsilon=epsilon)
        first_use = seconds_of(partial(query, *pairs[0]))
        some = pairs[:3] if name == "bellman_ford" else pairs
        results = [query(*pair) for pair in some]
        costs = np.array([result.cost for result in results], float)
        seconds = race(partial(ask_all, query, some), rounds=1)[0] / len(some)
        if best is None:
            best, slowest = costs, seconds
        least = best[: len(some)]
        assert np.array_equal(np.isnan(costs), np.isnan(least)), name
        assert not ((costs < least) | (costs > epsilon * least)).any(), name
        print_row(
            f"`{name}`" + (f", epsilon {epsilon}" if epsilon > 1 else ""),
            *(as_time(first_use), as_time(seconds)),
            f"{np.mean([result.stats.settled for result in results]):,.0f}",
            f"{slowest / seconds:,.2f}",
            f"+{(costs[least > 0] / least[least > 0]).max() - 1:.1%}",
        )


def ask_all(query, questions):
    return [query(*question) for question in questions]


def dijkstras(graph, tail, head, weight):
    """Each library's quickest calls: the cost between two nodes, and from one to all."""
    arcs = pd.Series(weight, dtype=float).groupby([tail, head]).min()
    tail, head = (arcs.index.get_level_values(level).to_numpy(np.int32) for level in (0, 1))
    count, weights = len(graph.nodes), arcs.tolist()
    matrix = csr_array((weights, (tail, head)), shape=(count, count))
    in_igraph = igraph.Graph(count, list(arcs.index), directed=True)
    in_rust = rustworkx.PyDiGraph()
    in_rust.add_nodes_from(range(count))
    in_rust.add_edges_from(list(zip(tail.tolist(), head.tolist(), weights, strict=True)))
    by_igraph = partial(in_igraph.distances, weights=weights, algorithm="dijkstra")
    by_rust = partial(rustworkx.digraph_dijkstra_shortest_path_lengths, in_rust, edge_cost_fn=float)

    def ours(source, target):
        cost = graph.shortest_path(source, target, "dijkstra").cost
        return np.inf if cost is None else cost

    return {
        "roadroute": (ours, graph.distances),
        # SciPy cannot stop at a target.
        "SciPy": (
            lambda s, t: csgraph.dijkstra(matrix, indices=s)[t],
            lambda s: csgraph.dijkstra(matrix, indices=s),
        ),
        "igraph": (lambda s, t: by_igraph(s, t)[0][0], lambda s: by_igraph(s)[0]),
        "rustworkx": (lambda s, t: dict(by_rust(s, goal=t)).get(t, np.inf), by_rust),
    }


def race_peers(title, graph, arcs, pairs):
    libraries = dijkstras(graph, *arcs)
    between, from_one = zip(*libraries.values(), strict=True)
    costs = [ask_all(query, pairs) for query in between]
    assert all(theirs == costs[0] for theirs in costs)
    source = pairs[0][0]
    ours, *lists, mapping = (query(source) for query in from_one)
    assert all(np.array_equal(ours, theirs) for theirs in lists)
    assert dict(mapping.items()) == ours[ours < np.inf].drop(source).to_dict()
    print_header(title, "Job", *libraries, "Ratio to the fastest peer")
    sources = [pair[:1] for pair in pairs[:10]]
    for job, queries, asked in [("One to one", between, pairs), ("One to all", from_one, sources)]:
        times = race(*(partial(ask_all, query, asked) for query in queries), rounds=3)
        each = [as_time(seconds / len(asked)) for seconds in times]
        print_row(job, *each, f"{min(times[1:]) / times[0]:.2f}")


def random_pairs(graph, count):
    return np.random.default_rng(0).integers(len(graph.nodes), size=(count, 2)).tolist()


def on_roads(extract, count):
    network = rr.load(extract)
    trips = street_points(extract, 2 * count).reshape(-1, 2, 2).tolist()
    compare_algorithms(f"Algorithms on {network.name}", rr.Router(network).route, trips)
    edges = network.edges
    tail, head = (
        pd.factorize(edges[["from_node", "to_node"]].to_numpy().ravel())[0].reshape(-1, 2).T
    )
    arcs = tail, head, np.rint(1000 * edges["duration_s"].to_numpy())
    graph = rr.Graph.from_arrays(*arcs)
    race_peers(f"Dijkstra on {network.name}, no turns", graph, arcs, random_pairs(graph, count))


def on_dimacs(folder, count):
    *arcs, lon_lat = read_dimacs(folder)
    graph = rr.Graph.from_arrays(*arcs, lon_lat * (np.cos(np.radians(lon_lat[:, 1].mean())), 1))
    pairs = random_pairs(graph, count)
    compare_algorithms("Algorithms on the DIMACS graph", graph.shortest_path, pairs, "bellman_ford")
    race_peers("Dijkstra on the DIMACS graph", graph, arcs, pairs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--extract", help="an .osm.pbf file")
    parser.add_argument("--dimacs", help="a folder with one .gr.gz and one .co.gz file")
    parser.add_argument("--pairs", type=int, default=50, help="random queries for each figure")
    options = parser.parse_args()
    if not (options.extract or options.dimacs):
        parser.error("give --extract, --dimacs or both")
    if options.extract:
        on_roads(options.extract, options.pairs)
    if options.dimacs:
        on_dimacs(options.dimacs, options.pairs)


if __name__ == "__main__":
    main()
