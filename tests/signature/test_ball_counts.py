import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

from abc_netid import Graph, as_graph
from abc_netid.summaries import ball_counts as counting
from abc_netid.summaries.ball_counts import ball_counts, ball_sizes
from abc_netid.summaries.search.pairs import count_pairs_within_two

SHAPES = {
    "one node": lambda: nx.empty_graph(1),
    "no edges": lambda: nx.empty_graph(9),
    "one edge": lambda: nx.path_graph(2),
    "complete": lambda: nx.complete_graph(65),
    "star": lambda: nx.star_graph(1100),
    "long path": lambda: nx.path_graph(300),
    "ring of several passes": lambda: nx.cycle_graph(1100),
    "grid": lambda: nx.grid_2d_graph(12, 100),
    "tree": lambda: nx.random_labeled_tree(1300, seed=1),
    "hubs": lambda: nx.barabasi_albert_graph(1030, 2, seed=1),
    "lollipop": lambda: nx.lollipop_graph(40, 600),
    "many components": lambda: nx.gnm_random_graph(2500, 1200, seed=1),
    "large components": lambda: nx.disjoint_union_all(
        [nx.path_graph(700), nx.star_graph(5), nx.cycle_graph(600), nx.wheel_graph(520)]
    ),
    "dense with strays": lambda: nx.disjoint_union_all(
        [nx.empty_graph(3), nx.gnm_random_graph(600, 2000, seed=1), nx.path_graph(30)]
    ),
}
for size in (63, 64, 65, 511, 512, 513, 1024, 1025):
    SHAPES[f"random {size}"] = lambda size=size: nx.gnm_random_graph(size, 2 * size, seed=size)


def sizes_by_networkx(graph):
    lengths = dict(nx.all_pairs_shortest_path_length(graph))
    at = [np.bincount(list(lengths[node].values())) for node in graph]
    width = max(map(len, at))
    return np.cumsum([np.pad(row, (0, width - len(row))) for row in at], axis=1)


@pytest.fixture(scope="module", params=SHAPES)
def case(request):
    graph = SHAPES[request.param]()
    return as_graph(graph), sizes_by_networkx(graph)


def test_counts_equal_those_of_networkx(case):
    graph, sizes = case
    expected = sizes.sum(axis=0)
    assert ball_counts(graph).tolist() == expected.tolist()
    for limit in (1, 2, 3, 70, 5000):
        assert ball_counts(graph, limit).tolist() == expected[: limit + 1].tolist()
    assert count_pairs_within_two(*graph.csr) == expected[:3][-1]


def test_each_ball_equals_that_of_networkx(case):
    graph, sizes = case
    depth = sizes.shape[1] - 1
    for sources in (np.arange(graph.n_nodes), np.arange(graph.n_nodes)[::-7], [0, 0]):
        for limit in {min(2, depth), depth}:
            assert np.array_equal(ball_sizes(graph, sources, limit), sizes[sources, : limit + 1])
    assert np.array_equal(ball_sizes(graph, [0], depth + 3)[:, -1], sizes[:1, -1])


@pytest.mark.parametrize("threads", [2, 5])
def test_threads_change_nothing(case, threads, monkeypatch):
    monkeypatch.setattr(counting, "_WORK_FOR_THREADS", 1)
    graph, sizes = case
    assert ball_counts(graph, threads=threads).tolist() == sizes.sum(axis=0).tolist()
    assert np.array_equal(ball_sizes(graph, range(len(sizes)), sizes.shape[1] - 1, threads), sizes)


@given(
    nodes=st.integers(2, 700),
    chain=st.floats(0, 1),
    extra=st.floats(0, 2),
    seed=st.integers(0, 2**32),
)
def test_counts_equal_those_of_scipy_on_any_graph(nodes, chain, extra, seed):
    rng = np.random.default_rng(seed)
    path = rng.permutation(nodes)[: int(nodes * chain**0.2)]
    shortcuts = rng.integers(nodes, size=(int(nodes * extra**6 / 32), 2))
    graph = Graph(nodes, np.vstack([np.column_stack([path[1:], path[:-1]]), shortcuts]))
    distances = shortest_path(graph.to_scipy(), unweighted=True)
    expected = np.bincount(distances[np.isfinite(distances)].astype(int)).cumsum()
    assert ball_counts(graph).tolist() == expected.tolist()
