"""The figures of docs/accuracy.md. `pytest -m long -s tests/claims` prints them."""

from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import abc_netid as an
from abc_netid.config.source import load_config
from abc_netid.inference.diagnostics import estimates

pytestmark = pytest.mark.long

CONFIGS = Path(__file__).parents[2] / "configs"
CLASSICAL = ["erdos_renyi", "preferential_attachment", "watts_strogatz", "planted_partition"]
FREE_PARAMETERS = 13  # of the five models, for a 1% test over all of them


def sized(nodes, edges):
    return {"model": "erdos_renyi", "nodes": nodes, "parameters": {"edges": edges}, "seed": 1}


@pytest.mark.parametrize("model", [*CLASSICAL, "action_based"])
def test_intervals_cover_and_true_models_are_rarely_called_misfits(model, tmp_path):
    config = {"network": sized(100, 300), "models": model, "seed": 1}
    calibration = an.calibrate(config, tmp_path, truths=200)
    print(f"\n{calibration}")
    assert calibration.summary()["undercoverage_p_value"].min() > 0.01 / FREE_PARAMETERS
    misfits = calibration.truths.drop_duplicates("network")["misfit"].to_numpy()
    assert max(misfits[:100].sum(), misfits[100:].sum()) <= 4
    # The control: the 50% intervals, passed off as 95% ones, must be caught.
    held = calibration.summary()["coverage_50"].max() * 200
    assert stats.binom.cdf(held, 200, 0.95) < 0.01 / FREE_PARAMETERS


@pytest.mark.parametrize("seed", range(3))
def test_erdos_renyi_posterior_from_the_full_signature_is_nearly_exact(seed, tmp_path):
    config = load_config(CONFIGS / "recover_erdos_renyi.yaml", {"network.seed": seed})
    run = an.fit(config, tmp_path)
    edges = run.network.n_edges
    exact = stats.beta(edges + 1, 1000 * 999 // 2 - edges + 1)
    ratio = run.summary()["sd"].item() / exact.std()
    raw = estimates(*run.posterior(adjusted=False).to_numpy().T)["sd"] / exact.std()
    print(f"\nposterior SD over exact: {ratio:.3f} ({raw:.3f} unadjusted)")
    assert abs(ratio - 1) < 0.15
    assert abs(run.summary()["mean"].item() - exact.mean()) < 0.3 * exact.std()


def test_defaults_beat_plain_rejection_on_planted_partition(tmp_path):
    def rmse(name, changes):
        changes |= {"sampler.max_simulations": 20_000}
        config = load_config(CONFIGS / "recover_planted_partition.yaml", changes)
        return an.calibrate(config, tmp_path / name, truths=100).summary().set_index("parameter")

    plain = rmse(
        "plain", {"sampler.method": "rejection", "sampler.particles": 200, "adjust": "none"}
    )
    default = rmse("default", {})
    for table in (plain, default):
        print("\n", table[["posterior_rmse", "rmse"]].div(table["prior_sd"], axis=0))
    ratios = default["posterior_rmse"] / plain["posterior_rmse"]
    assert ratios["p_in"] <= 0.5
    assert ratios["p_out"] <= 0.6


def named(network, folder):
    run = an.fit({"network": network, "models": CLASSICAL, "seed": 1}, folder)
    return run.model_probabilities.idxmax()


def test_model_choice_names_the_true_model(tmp_path):
    """Away from γ = 0, p = 1 and faint communities, where the others approach Erdős–Rényi."""
    rng = np.random.default_rng(1)
    draws = {
        "erdos_renyi": dict,
        "preferential_attachment": lambda: {"gamma": rng.uniform(0.3, 1.7)},
        "watts_strogatz": lambda: {"p": 10 ** rng.uniform(-2.3, -0.3)},
        "planted_partition": lambda: {
            "communities": int(rng.integers(4, 31)),
            "inside": rng.uniform(0.6, 0.95),
        },
    }
    right = dict.fromkeys(CLASSICAL, 0)
    for i, model in enumerate(CLASSICAL * 10):
        parameters = draws[model]() | {"edges": int(rng.integers(1000, 2001))}
        network = {"model": model, "nodes": 500, "parameters": parameters, "seed": i}
        right[model] += named(network, tmp_path / str(i)) == model
    print(f"\nnamed rightly, of 10 each: {right}")
    assert sum(right.values()) >= 36


def test_model_choice_names_erdos_renyi_on_small_networks(tmp_path):
    truth = {"model": "erdos_renyi", "nodes": 100, "parameters": {"p": 0.05}}
    names = [named(truth | {"seed": i}, tmp_path / str(i)) for i in range(40)]
    print(f"\nErdős–Rényi named for {names.count('erdos_renyi')} of 40")
    assert names.count("erdos_renyi") >= 36


def test_a_three_action_mix_is_recovered(tmp_path):
    run = an.fit(CONFIGS / "recover_action_based.yaml", tmp_path)
    print(f"\n{run}")
    shares = run.summary()
    assert shares["truth"].between(shares["q025"], shares["q975"]).all()
    assert (shares["sd"] < 0.6 * stats.beta(1, 2).std()).all()


def test_no_classical_model_fits_the_power_grid(shared, tmp_path):
    config = {"network": shared / "networks" / "power.gml", "models": CLASSICAL, "seed": 1}
    run = an.fit(config, tmp_path)
    print(f"\n{run}\n{run.results['seconds']} s")
    assert run.results["fit_check"]["verdict"] == "misfit"
    assert run.results["fit_check"]["p_value"] < 0.01
