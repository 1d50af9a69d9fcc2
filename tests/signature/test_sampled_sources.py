import networkx as nx
import numpy as np
import pytest

import abc_netid as an
from abc_netid.summaries import signature as signatures
from abc_netid.summaries.ball_counts import ball_counts, extended
from abc_netid.summaries.sampled_sources import draw_sources, sample_balls


@pytest.fixture(scope="module")
def hubs():
    """Hubs, small components and isolated nodes."""
    parts = [nx.barabasi_albert_graph(2500, 2, seed=1), nx.gnm_random_graph(400, 150, seed=1)]
    return an.as_graph(nx.disjoint_union_all(parts))


def coverage(graph, sources, draws):
    """At each radius, how often 95% intervals hold the exact value; then without sampling error."""
    exact = an.signature(graph, sources="all")
    found = [an.signature(graph, len(exact.radius), sources=sources, seed=i) for i in range(draws)]
    gaps = np.abs([each.dimension - exact.dimension for each in found])
    errors = np.array([each.error for each in found])
    return (gaps <= 1.96 * errors).mean(axis=0), (gaps <= 1.96 * exact.error).mean(axis=0)


def test_sources_are_distinct_and_stand_for_every_linked_node(hubs):
    sources, weights = draw_sources(*hubs.csr, 1024, 1)
    assert len(set(sources)) == 1024
    assert weights.sum() == (hubs.degrees > 0).sum()
    assert weights[sources == hubs.degrees.argmax()].tolist() == [1]


def test_the_counts_are_unbiased_and_unweighted_ones_are_not(hubs):
    exact = ball_counts(hubs, 6)
    samples = [sample_balls(hubs, 64, 6, seed) for seed in range(300)]

    def worst_z(counts):
        gaps = (np.array(counts) - exact)[:, 2:]
        return np.abs(gaps.mean(axis=0) / gaps.std(axis=0)).max() * np.sqrt(len(gaps))

    assert worst_z([extended(sample.counts(), 7) for sample in samples]) < 3.5
    assert worst_z([sample.sizes.mean(axis=1) * hubs.n_nodes for sample in samples]) > 10


def test_intervals_cover_the_exact_signature(hubs):
    covered, control = coverage(hubs, 256, 200)
    assert covered.min() >= 0.9
    assert control.min() < 0.7


@pytest.mark.long
@pytest.mark.parametrize("name", ["email-Enron.txt.gz", "internet_routers-22july06.gml.zip"])
def test_intervals_cover_the_exact_signature_of_real_networks(shared, name):
    covered, control = coverage(an.read_network(shared / "networks" / name), 2048, 200)
    assert covered.min() >= 0.9
    assert control.min() < 0.7


def test_the_first_two_radii_are_exact_and_the_seed_decides_the_rest(hubs):
    one, again, other = (an.signature(hubs, 6, sources=99, seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(one.dimension[:2], an.signature(hubs, 2).dimension)
    assert np.array_equal(one.dimension, again.dimension)
    assert not np.array_equal(one.dimension, other.dimension)


def test_a_large_network_is_sampled_unless_all_sources_are_asked_for(hubs, monkeypatch):
    monkeypatch.setattr(signatures, "_EXACT_WORK", 1e6)
    sampled = an.signature(hubs)
    repeated = an.signature(hubs, seed=sampled.details["seed"])
    assert sampled.details["sources"] == 2048
    assert np.array_equal(sampled.dimension, repeated.dimension)
    for sources in ("all", hubs.n_nodes, 10**12):
        assert an.signature(hubs, sources=sources).details["sources"] == "all"


def test_a_large_network_of_small_components_is_exact():
    paths = 3 * np.arange(200_000)[:, None, None] + [[0, 1], [1, 2]]
    found = an.signature(an.Graph(600_000, paths.reshape(-1, 2)))
    assert found.details["sources"] == "all"
    assert found.dimension == pytest.approx(an.signature(nx.path_graph(3)).dimension)


@pytest.mark.parametrize(
    "graph",
    [
        nx.star_graph(200),
        nx.complete_graph(70),
        nx.cycle_graph(3000),
        nx.disjoint_union(nx.path_graph(10), nx.empty_graph(90)),
        nx.disjoint_union(nx.path_graph(2), nx.empty_graph(90)),
    ],
)
def test_sampling_is_exact_where_the_sources_leave_no_doubt(graph):
    sampled, exact = an.signature(graph, sources=32, seed=1), an.signature(graph)
    assert sampled.dimension == pytest.approx(exact.dimension)
    assert sampled.error == pytest.approx(exact.error)
