"""The running distances against scipy's fresh search, after every kind of move."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

import abc_netid as an
from abc_netid.i3d import inner_radii
from abc_netid.models.guided import growth, rewiring
from abc_netid.models.guided.distances import UNLIMITED, cut, distances_of, link
from abc_netid.models.guided.draft import draft_of, empty_draft, is_cramped
from abc_netid.models.guided.target import gap, target_of

seeds = st.integers(0, 2**31)
radii = st.sampled_from([1, 2, 3, 7, 30, 250])


@st.composite
def graphs(draw):
    """Paths with a few chords, whose diameter is far past most radii, and random graphs."""
    nodes, rng = draw(st.integers(3, 90)), np.random.default_rng(draw(seeds))
    path = [(i, i + 1) for i in range(nodes - 1 if draw(st.booleans()) else 1)]
    chords = rng.integers(nodes, size=(draw(st.sampled_from([0, 1, 4, nodes, 3 * nodes])), 2))
    return an.Graph(nodes, np.vstack([path, chords]))


def fresh(nodes, pairs, max_radius):
    graph = an.Graph(nodes, pairs)
    assert graph.n_edges == len(pairs), "a loop or a repeated edge"
    matrix = shortest_path(graph.to_scipy(), unweighted=True).clip(max=max_radius + 1).astype(int)
    return matrix, np.bincount(matrix.ravel(), minlength=max_radius + 2)


def assert_right(distances, pairs):
    max_radius = len(distances.shells) - 2
    matrix, shells = fresh(len(distances.matrix), pairs, max_radius)
    np.testing.assert_array_equal(distances.matrix, matrix)
    np.testing.assert_array_equal(distances.shells, shells)


def aim(graph, max_radius):
    found = an.signature(graph, max_radius)
    return target_of(graph.n_nodes, graph.n_edges, found.dimension, inner_radii(found.radius))


@given(graphs(), radii, seeds)
def test_cuts_and_links_keep_every_distance(graph, max_radius, seed):
    rng, nodes = np.random.default_rng(seed), graph.n_nodes
    pairs = graph.edges.copy()
    distances = distances_of(draft_of(nodes, pairs), max_radius)
    assert_right(distances, pairs)
    for _ in range(5):
        edge = rng.integers(len(pairs))
        rest = np.delete(pairs, edge, axis=0)
        draft = draft_of(nodes, rest)
        assert cut(draft, distances, *pairs[edge].tolist(), UNLIMITED) in pairs[edge]
        assert_right(distances, rest)

        pairs[edge] = rng.choice(np.argwhere(distances.matrix > 1))
        trial = distances.shells.copy()
        assert link(draft, distances, *pairs[edge].tolist(), trial, UNLIMITED)
        np.testing.assert_array_equal(trial, fresh(nodes, pairs, max_radius)[1])
        assert_right(distances, rest)
        link(draft, distances, *pairs[edge].tolist(), distances.shells, UNLIMITED)
        assert_right(distances, pairs)


def test_a_change_past_the_limit_is_given_up_without_a_trace():
    pairs = an.as_graph(nx.path_graph(60)).edges.copy()
    distances = distances_of(draft_of(60, pairs), 40)
    assert not link(draft_of(60, pairs), distances, 0, 59, distances.shells.copy(), 100)
    assert cut(draft_of(60, np.delete(pairs, 30, axis=0)), distances, 30, 31, 100) == -1
    assert_right(distances, pairs)
    with pytest.raises(AssertionError):  # the oracle does notice a missing edge
        assert_right(distances, np.delete(pairs, 30, axis=0))


@pytest.mark.parametrize("move", range(rewiring.MOVES))
@given(graph=graphs(), max_radius=radii, seed=seeds)
def test_each_rewiring_move_keeps_the_counts(move, graph, max_radius, seed):
    other = nx.gnm_random_graph(graph.n_nodes, graph.n_edges, seed=seed)
    target = aim(an.as_graph(other), max_radius)
    draft = draft_of(graph.n_nodes, graph.edges.copy())
    distances = distances_of(draft, max_radius)
    shares, earned, spent = np.eye(rewiring.MOVES)[move], *np.zeros((2, rewiring.MOVES))
    rewiring.rewire(draft, distances, target, shares, earned, spent, 30, seed)
    assert_right(distances, draft.pairs)
    if target.reachable == 1 and not graph.components().any():
        assert not an.Graph(graph.n_nodes, draft.pairs).components().any()


@pytest.mark.parametrize("move", range(rewiring.MOVES))
def test_each_rewiring_move_does_move_edges(move):
    start = an.as_graph(nx.connected_watts_strogatz_graph(80, 4, 0.2, seed=1))
    target = aim(an.as_graph(nx.barabasi_albert_graph(80, 2, seed=1)), 6)
    draft = draft_of(80, start.edges.copy())
    shares, earned, spent = np.eye(rewiring.MOVES)[move], *np.zeros((2, rewiring.MOVES))
    rewiring.rewire(draft, distances_of(draft, 6), target, shares, earned, spent, 100, 1)
    assert an.Graph(80, draft.pairs) != start
    assert np.flatnonzero(earned).tolist() == [move]


def test_rewiring_stops_before_it_overruns_its_slots():
    graph = an.as_graph(nx.connected_watts_strogatz_graph(80, 4, 0.2, seed=1))
    target = aim(an.as_graph(nx.barabasi_albert_graph(80, 2, seed=1)), 6)
    draft = draft_of(80, graph.edges.copy())
    draft = draft._replace(slots=draft.slots[: draft.start[-1] + 4 * 80])
    distances = distances_of(draft, 6)
    rewiring.rewire(draft, distances, target, np.full(8, 1 / 8), *np.zeros((2, 8)), 5000, 1)
    assert is_cramped(draft)
    assert draft.start[-1] <= len(draft.slots)
    assert_right(distances, draft.pairs)


@pytest.mark.parametrize("move", range(4), ids=growth.MOVE_NAMES)
@given(graph=graphs(), max_radius=radii, beta=st.sampled_from([0.0, 1e4]), seed=seeds)
def test_each_growth_move_keeps_the_counts(move, graph, max_radius, beta, seed):
    target, edges = aim(graph, max_radius), graph.n_edges
    draft = empty_draft(graph.n_nodes, edges)
    distances = distances_of(draft, max_radius)
    attached, wanted = 1, min(graph.n_nodes, edges + 1)
    for first, stop in ((0, edges // 2), (edges // 2, edges)):
        mix = np.eye(4)[move]
        attached = growth.grow(
            draft, distances, target, beta, mix, attached, wanted, first, stop, seed
        )
        assert_right(distances, draft.pairs[:stop])
    assert attached == wanted
    reached = an.signature(an.Graph(graph.n_nodes, draft.pairs), max_radius).dimension
    assert gap(target, distances.shells) == pytest.approx(
        np.abs(reached - target.dimension).max(), abs=1e-9
    )
