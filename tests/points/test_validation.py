import networkx as nx
import numpy as np
import pytest
from oracles import point_distances as oracle
from scipy import stats

import abc_netid as an

# The dimension, period, number of points and radius: from crowded sites to nearly empty balls.
UNIFORM = [(1, 100, 1000, 2), (2, 50, 600, 6), (8, 9, 1500, 4)]
MORE_UNIFORM = [
    (1, 21, 500, 10),
    (1, 2000, 600, 2),
    (2, 50, 1000, 20),
    (3, 20, 1000, 8),
    (5, 12, 1000, 4),
]


def p_values(dimension, period, count, radius, trials):
    rng = np.random.default_rng(period)
    for _ in range(trials):
        points = an.as_points(rng.integers(period, size=(count, dimension)), period=period)
        try:
            yield an.validate_dimension(points, radius, threads=1).p_value
        except an.InputError:  # no pair within the inner radius
            continue


@pytest.mark.parametrize(
    ("lattice", "trials"),
    [(lattice, 150) for lattice in UNIFORM]
    + [pytest.param(lattice, 1000, marks=pytest.mark.long) for lattice in UNIFORM + MORE_UNIFORM],
)
def test_uniform_samples_are_seldom_rejected(lattice, trials):
    rejected = np.mean(np.fromiter(p_values(*lattice, trials), float) < 0.05)
    print(lattice, "rejected:", rejected)
    assert rejected <= 0.08


def test_uneven_densities_are_rejected():
    rng = np.random.default_rng(0)
    clump = np.r_[rng.integers(100, size=(1000, 2)), np.rint(rng.normal(50, 2, size=(1000, 2)))]
    assert an.validate_dimension(an.as_points(clump, period=100), 8).p_value < 1e-6
    skewed = np.rint(rng.exponential(3, size=(2000, 3)))
    assert an.validate_dimension(an.as_points(skewed), 6).p_value < 1e-6


@pytest.mark.parametrize("kind", ["points", "network"])
def test_the_distributions_follow_their_definitions(kind):
    if kind == "points":
        sites = np.random.default_rng(0).integers(12, size=(700, 3))
        data, distances = an.as_points(sites), oracle.manhattan(sites)
        n, k = (oracle.within(distances, radius) for radius in (2, 4))
    else:
        data = nx.connected_watts_strogatz_graph(600, 4, 0.1, seed=1)
        distances = nx.floyd_warshall_numpy(data)
        n, k = ((distances <= radius).sum(axis=1) for radius in (2, 4))
    found = an.validate_dimension(data, 4)
    predicted = stats.binom.pmf(found.n[:, None], k, n.sum() / k.sum()).mean(axis=1)
    observed = (n == found.n[:, None]).mean(axis=1)
    assert found.observed == pytest.approx(observed)
    assert found.predicted == pytest.approx(predicted, abs=1e-6)
    assert found.distance == pytest.approx(np.abs((observed - predicted).cumsum()).max(), abs=1e-6)
    assert (found.p_value is None) == (kind == "network")


def test_wide_counts_come_in_bins():
    points = np.rint(np.random.default_rng(0).normal(0, 6, size=(5000, 2)))
    found = an.validate_dimension(an.as_points(points), 16)
    assert len(found.n) <= 200 < found.bin_width * len(found.n)
    assert (found.observed.sum(), found.predicted.sum()) == pytest.approx((1, 1), abs=1e-5)
