import numpy as np
import pytest
from inline import KS_LIMIT, ks_statistic, problem_of
from scipy import stats

from abc_netid.inference.adjustment import adjust
from abc_netid.inference.diagnostics import pressed_edges
from abc_netid.inference.fit_check import check


def candidate(model, **priors):
    return problem_of(
        {"network": {"builtin": "karate_club"}, "models": {model: priors}}
    ).candidates[0]


def test_p_values_are_uniform_under_the_model_and_small_off_it():
    rng = np.random.default_rng(1)

    def p_value(shift):
        graphs = rng.standard_normal((300, 6)) * [1, 10, 100, 1, 0.01, 0]
        graphs[0, 4] += shift
        return check(graphs[0], graphs[1:], [slice(6)]).p_value

    assert stats.kstest([p_value(0) for _ in range(300)], "uniform").pvalue > 0.001
    assert max(p_value(0.1) for _ in range(20)) == pytest.approx(1 / 300)


def test_rare_slight_outliers_do_not_hide_a_misfit():
    simulated = np.zeros((299, 8))
    simulated[:, 0] = np.random.default_rng(2).standard_normal(299)
    simulated[np.arange(7), np.arange(1, 8)] = 1e-3
    result = check(np.array([15.0] + [0] * 7), simulated, [slice(8)])
    assert result.verdict(converged=True) == "misfit"
    assert np.flatnonzero(result.departs).tolist() == [0]


def test_an_unconverged_run_never_fits():
    graphs = np.random.default_rng(3).standard_normal((299, 1))
    result = check(np.zeros(1), graphs, [slice(1)])
    assert (result.verdict(True), result.verdict(False)) == ("fits", "inconclusive")


def test_adjustment_turns_the_prior_into_the_conjugate_posterior():
    rng, own = np.random.default_rng(4), candidate("erdos_renyi", p={"normal": [0.5, 0.05]})
    values = own.draw(3000)
    summaries = np.hstack([values + rng.normal(0, 0.05, (3000, 1)), rng.random((3000, 20))])
    weights, observed = np.ones(3000), np.array([0.56] + [0.5] * 20)
    adjusted, _ = adjust(own, values, weights, summaries, observed)
    exact = stats.norm(0.53, 0.05 / 2**0.5)
    assert ks_statistic(adjusted[:, 0], weights, exact.cdf) < 1.5 * KS_LIMIT
    assert ks_statistic(values[:, 0], weights, exact.cdf) > 5 * KS_LIMIT
    observed[0] = 0.9
    assert "extrapolate" in adjust(own, values, weights, summaries, observed)[1]


def test_adjustment_keeps_integers_the_support_and_the_simplex():
    own = candidate("action_based", edges={"integers": [60, 90]}, mix={"dirichlet": 0.5})
    values = own.draw(1000)
    summaries = values + np.random.default_rng(5).normal(0, 0.05, values.shape)
    adjusted, _ = adjust(own, values, np.ones(1000), summaries, np.median(summaries, axis=0))
    before, after = own.by_name(values), own.by_name(adjusted)
    assert (after["edges"] == before["edges"]).all()
    assert after["mix"].sum(axis=1) == pytest.approx(1)
    assert after["mix"].min() >= 0
    assert after["mix"].std(axis=0).mean() < 0.7 * before["mix"].std(axis=0).mean()


@pytest.mark.parametrize(
    ("bounds", "sample", "expected"),
    [
        ([0.1, 0.5], lambda rng: 0.5 - rng.exponential(0.01, 999), {"p": 0.5}),
        ([0.1, 0.5], lambda rng: rng.normal(0.105, 0.001, 999), {}),
        ([0.1, 0.5], lambda rng: rng.uniform(0.1, 0.5, 999), {}),
        ([0, 0.5], lambda rng: rng.exponential(0.01, 999), {}),  # the model's own bound
    ],
)
def test_a_posterior_pressed_against_its_prior_is_noticed(bounds, sample, expected):
    values = sample(np.random.default_rng(6))[:, None]
    own = candidate("erdos_renyi", p={"uniform": bounds})
    assert pressed_edges(own, values, np.ones(999)) == expected
