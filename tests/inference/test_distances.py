import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inline import smc
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from abc_netid.distances.learning import DistanceRule
from abc_netid.distances.ridge import fit_ridge

KINDS = ["max", "euclidean", "adaptive", "learned"]


def learned(kind, summaries, blocks=None, parameters=None, models=None):
    count, size = summaries.shape
    blocks = blocks or [slice(size)]
    rule = DistanceRule(kind, np.zeros(size), blocks, [1.0] * len(blocks))
    models = np.zeros(count, int) if models is None else models
    return rule.learn(summaries, models, summaries[:, :1] if parameters is None else parameters)


def test_a_lone_summary_keeps_its_units():
    summaries = np.array([[3.0, -4.0], [1.0, np.nan]])
    assert learned("max", summaries)(summaries).tolist() == [4, np.inf]
    assert learned("euclidean", summaries)(summaries).tolist() == [5, np.inf]


@pytest.mark.parametrize("kind", KINDS)
def test_a_summarys_units_do_not_matter_beside_another(kind):
    summaries = np.random.default_rng(1).standard_normal((500, 3))
    blocks, rescaled = [slice(2), slice(2, 3)], summaries * [1, 1, 1e6]
    parameters = summaries.sum(axis=1, keepdims=True)
    expected = learned(kind, summaries, blocks, parameters)(summaries)
    assert learned(kind, rescaled, blocks, parameters)(rescaled) == pytest.approx(expected)
    assert learned("max", rescaled)(rescaled) != pytest.approx(learned("max", summaries)(summaries))


def test_adaptive_keeps_an_entry_that_never_varied():
    summaries = np.random.default_rng(2).standard_normal((500, 2)) * [1, 0]
    distance = learned("adaptive", summaries)
    assert 0 < distance(np.array([[0.0, 1.0]]))[0] < np.inf


def test_learned_ignores_noise_and_sees_parameters_and_models():
    rng = np.random.default_rng(3)
    models, parameters = rng.integers(2, size=2000), rng.standard_normal((2000, 1))
    summaries = np.column_stack([parameters, models, np.zeros(2000)])
    summaries += rng.standard_normal((2000, 3)) * 0.1
    parameter, model, noise = learned("learned", summaries, None, parameters, models)(
        np.diag([1, 1, 0.1])
    )
    assert min(parameter, model) > 10 * noise


@given(st.sampled_from(KINDS), st.integers(0, 1000), st.integers(1, 40))
def test_bounds_hold_all_within_epsilon_whatever_the_batch(kind, seed, size):
    summaries = np.random.default_rng(seed).standard_normal((100, size))
    distance = learned(kind, summaries)
    distances = distance(summaries)
    low, high = distance.bounds(np.median(distances))
    near = summaries[distances <= np.median(distances)]
    assert ((low <= near) & (near <= high)).all()
    assert [distance(row[None])[0] for row in summaries] == distances.tolist()


def test_ridge_agrees_with_least_squares_and_with_leaving_one_out():
    rng = np.random.default_rng(4)
    features = rng.standard_normal((60, 3)) * [1, 100, 0.01]
    targets = features @ [[1], [0.02], [50]] + 1e-3 * rng.standard_normal((60, 1))
    ridge = fit_ridge(features, targets, np.full(60, 1 / 60))
    assert (
        pytest.approx(LinearRegression().fit(features, targets).coef_, rel=1e-3) == ridge.slopes.T
    )
    left_out = cross_val_predict(LinearRegression(), features, targets, cv=LeaveOneOut())
    assert ridge.residuals == pytest.approx(targets - left_out, abs=3e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_every_distance_finds_the_truth(kind):
    truth = {"model": "watts_strogatz", "nodes": 150, "parameters": {"k": 4, "p": 0.1}, "seed": 2}
    config = {
        "network": truth,
        "models": ["erdos_renyi", "watts_strogatz"],
        "summaries": ["signature", "clustering"],
        "distance": kind,
        "sampler": {"particles": 200, "max_generations": 4},
    }
    last = smc(config)[1].last
    assert last.model_probabilities(2)[1] > 0.99
    low, high = np.quantile(last.values[last.models == 1, 0], [0.01, 0.99])
    assert 0.02 < low < 0.1 < high < 0.3
