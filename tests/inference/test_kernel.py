import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from abc_netid.inference.kernel import Kernel


def test_scales_that_differ_by_1e7_keep_their_spread():
    rng = np.random.default_rng(1)
    particles = rng.standard_normal((1000, 2)) * [0.01, 1e-9]
    drawn = Kernel.around(particles, np.ones(1000)).draw(20_000, rng)
    ratios = drawn.std(axis=0) / particles.std(axis=0)
    assert ratios[1] == pytest.approx(ratios[0], rel=0.05)
    assert 1.2 < ratios[0] < 2


def test_particles_from_the_prior_get_even_weights():
    rng = np.random.default_rng(4)
    kernel = Kernel.around(rng.standard_normal((1000, 5)), np.ones(1000))
    drawn = kernel.draw(1000, rng)
    assert (stats.norm.logpdf(drawn).sum(axis=1) - kernel.log_density(drawn)).std() < 0.3


def test_density_is_that_of_the_draws():
    """Weighting the draws by target over density must give back the target."""
    rng = np.random.default_rng(2)
    kernel = Kernel.around(rng.standard_normal((300, 2)) @ [[1, 0.7], [0, 0.7]], rng.random(300))
    drawn = kernel.draw(20_000, rng)
    target = np.exp(-2 * (drawn**2).sum(axis=1)) * 2 / np.pi  # N(0, I / 4)
    weights = target / np.exp(kernel.log_density(drawn))
    assert weights.mean() == pytest.approx(1, abs=0.04)
    assert np.average(drawn**2, axis=0, weights=weights) == pytest.approx(0.25, abs=0.02)
    assert np.average(drawn**2, axis=0, weights=target) != pytest.approx(0.25, abs=0.02)


@given(st.integers(1, 4), st.integers(1, 6), st.booleans())
def test_a_few_particles_still_spread_in_every_direction(count, dimension, identical):
    rng = np.random.default_rng(3)
    particles = rng.standard_normal((count, dimension)) * (not identical)
    kernel = Kernel.around(particles, np.ones(count))
    drawn = kernel.draw(500, rng)
    assert np.linalg.eigvalsh(np.atleast_2d(np.cov(drawn.T))).min() > 0.01
    assert np.isfinite(kernel.log_density(drawn)).all()
