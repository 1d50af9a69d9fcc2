from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from scipy import stats
from summaries.shapes import SHAPES, small_graphs, to_igraph

from abc_netid import Graph, as_graph, generate
from abc_netid.summaries import patterns as module
from abc_netid.summaries.clustering import node_triangles

CLIQUE, ODD, COPIED, AT_TOP, SPLIT = range(5, 10)


def patterns(graph, seed):
    return module.patterns(graph, seed, node_triangles(*graph.csr), graph.components())


def exact_eigenvalues(graph):
    degrees, peer = graph.degrees, graph.to_networkx()
    scale = (degrees + degrees.mean()) ** -0.5
    matrix = nx.modularity_matrix(peer, nodelist=range(graph.n_nodes))
    values = np.linalg.eigvalsh(matrix * scale * scale[:, None])
    return np.array([values[-1], -values[0]])


def check_against_igraph(graph):
    peer, found = to_igraph(graph), patterns(graph, 3)
    rows = [frozenset(row) for row in peer.get_adjlist()]
    unlinked, linked = Counter(rows), Counter(row | {node} for node, row in enumerate(rows))
    busy = [(node, row) for node, row in enumerate(rows) if len(row) > 1]
    ends = max(2 * graph.n_edges, 1)
    assert found[:CLIQUE] == pytest.approx(
        [
            np.mean([len(row) % 2 == 0 for row in rows]),
            max(peer.subgraph(peer.vs(_degree=2)).components().sizes(), default=0),
            sum(len(row) for _, row in busy if unlinked[row] > 1) / ends,
            sum(len(row) for node, row in busy if linked[row | {node}] > 1) / ends,
            max((count for row, count in unlinked.items() if row), default=1),
        ]
    )
    assert min(peer.clique_number(), 3) <= found[CLIQUE] <= peer.clique_number()
    assert (found[ODD] == 0) == peer.components().giant().is_bipartite()
    colours = peer.degree()
    for _ in range(3):
        seen = [tuple(sorted(colours[other] for other in row)) for row in rows]
        numbers = {colour: number for number, colour in enumerate(seen)}
        colours = [numbers[colour] for colour in seen]
    alike = Counter(colours)
    copied = sum(len(row) for node, row in busy if alike[colours[node]] > 1)
    assert found[COPIED] == pytest.approx(copied / ends)
    assert found[AT_TOP] == peer.degree().count(peer.maxdegree())
    if graph.n_edges and graph.n_nodes < 1000:
        exact = exact_eigenvalues(graph)
        assert (found[SPLIT:] <= exact + 1e-6).all()
        assert found[SPLIT:] == pytest.approx(exact, abs=0.03)


@pytest.mark.parametrize("shape", SHAPES)
def test_patterns_equal_igraphs(shape):
    check_against_igraph(as_graph(SHAPES[shape]))


@given(small_graphs)
def test_patterns_equal_igraphs_on_any_small_graph(graph):
    check_against_igraph(graph)


def test_a_planted_clique_is_found():
    graph = nx.gnm_random_graph(1000, 10_000, seed=1)
    assert patterns(as_graph(graph), 1)[CLIQUE] <= 4
    graph.add_edges_from(combinations(range(0, 800, 100), 2))
    assert patterns(as_graph(graph), 1)[CLIQUE] == 8


def test_an_eigenvalue_that_stands_apart_is_found_closely():
    graph = generate("planted_partition", nodes=300, edges=1500, communities=2, inside=0.85, seed=1)
    assert patterns(graph, 1)[SPLIT] == pytest.approx(exact_eigenvalues(graph)[0], abs=0.005)


def test_the_numbering_of_the_nodes_leaves_no_trace():
    """A model's nodes are in order of age, and an observed network's need not be."""
    graph = generate("triadic_growth", nodes=150, edges=700, seed=1)
    shuffled = Graph(150, np.random.default_rng(1).permutation(150)[graph.edges])
    other = generate("triadic_growth", nodes=150, edges=700, seed=2)

    def p_value(one, two):
        a, b = ([patterns(g, seed)[CLIQUE:].round(9) for seed in range(200)] for g in (one, two))
        return np.nanmin(stats.mannwhitneyu(a, b).pvalue)

    assert p_value(graph, other) < 0.001 < p_value(graph, shuffled)
