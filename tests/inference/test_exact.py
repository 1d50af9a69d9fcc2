"""The sampler against answers that are known exactly."""

import numpy as np
import pytest
from inline import KS_LIMIT, ks_statistic, smc
from scipy import stats

import abc_netid as an
from abc_netid.inference.diagnostics import probability_error
from abc_netid.inference.proposal import Proposal
from abc_netid.models.base import Model, Parameter
from abc_netid.summaries.base import Summary

NODES, PAIRS, EDGES = 20, 190, 38
NETWORK = {"model": "erdos_renyi", "nodes": NODES, "parameters": {"edges": EDGES}}
EXACT = stats.beta(EDGES + 1, PAIRS - EDGES + 1)


def sufficient(models, **sampler):
    """At R = 1 the signature is E / N, which is sufficient for Erdős–Rényi."""
    return {
        "network": NETWORK,
        "models": models,
        "summaries": {"signature": {"max_radius": 1}},
        "sampler": {"particles": 1500, "min_acceptance_rate": 0, **sampler},
    }


def truncated(distribution, low, high):
    mass = distribution.cdf(high) - distribution.cdf(low)
    return lambda p: (distribution.cdf(p) - distribution.cdf(low)) / mass


@pytest.mark.parametrize("method", ["smc", "rejection"])
def test_erdos_renyi_posterior_is_the_truncated_beta(method):
    config = sufficient({"erdos_renyi": {"p": {"uniform": [0.17, 0.4]}}}, method=method)
    _, ending = smc(config)
    p, weights = ending.last.values[:, 0], ending.last.weights
    assert (ending.reason, ending.last.epsilon, ending.converged) == ("min_epsilon", 0, True)
    assert ks_statistic(p, weights, truncated(EXACT, 0.17, 0.4)) < KS_LIMIT
    assert ks_statistic(p, weights, EXACT.cdf) > KS_LIMIT


def test_weights_carry_the_prior():
    _, ending = smc(sufficient({"erdos_renyi": {"p": {"beta": [20, 40]}}}))
    p, weights = ending.last.values[:, 0], ending.last.weights
    conjugate = stats.beta(EDGES + 20, PAIRS - EDGES + 40)
    assert ks_statistic(p, weights, conjugate.cdf) < KS_LIMIT
    assert ks_statistic(p, np.ones(len(p)), conjugate.cdf) > KS_LIMIT


@pytest.mark.parametrize("method", ["smc", "rejection"])
def test_model_probabilities_are_the_exact_ones(method):
    bounds, prior = [(0.15, 0.25), (0.2, 0.6)], np.array([0.2, 0.8])
    models = {
        f"m{i}": {"model": "erdos_renyi", "p": {"uniform": list(b)}, "prior_probability": prior[i]}
        for i, b in enumerate(bounds)
    }
    evidence = np.array([(EXACT.cdf(high) - EXACT.cdf(low)) / (high - low) for low, high in bounds])
    _, ending = smc(sufficient(models, method=method))
    found, error = ending.last.model_probabilities(2)[0], probability_error(ending.last, 0)
    assert 0.005 < error < 0.03
    assert abs(found - (prior * evidence)[0] / (prior @ evidence)) < 3 * error
    assert abs(found - evidence[0] / evidence.sum()) > 6 * error


def test_an_integer_parameter_has_the_exact_posterior():
    choices = np.arange(10, 31) / 100
    _, ending = smc(sufficient({"erdos_renyi": {"p": {"choice": choices.tolist()}}}))
    exact = stats.binom.pmf(EDGES, PAIRS, choices)
    found = [ending.last.weights[ending.last.values[:, 0] <= p].sum() for p in choices]
    assert np.abs(found - exact.cumsum() / exact.sum()).max() < 0.05
    assert np.abs(found - np.arange(1, 22) / 21).max() > 0.1


class Noise(Summary):
    """Tells nothing, but keeps the sampler going for several generations."""

    name = "noise"

    def __call__(self, graph, seed):
        return np.array([seed % 1009 / 1009])


class Empty(Model):
    """Only a corner of its prior is feasible, and its graphs are all the same."""

    name, rule = "empty", ""
    parameters = (Parameter("x", "real", "", 0, 1), Parameter("mix", "simplex", ""))

    def generate(self, nodes, seed, values):
        return an.Graph.trusted(nodes, np.empty((0, 2), np.int32))

    def defaults(self, nodes, edges, given, alone):
        return {}

    def expected_edges(self, nodes, values):
        return 0

    def parts(self, name, values):
        return list("abcd")

    def requirements(self, nodes, values):
        return {"x must be small": values.get("x", 0) < 0.2}


@pytest.fixture
def uninformed(monkeypatch):
    monkeypatch.setattr("abc_netid.workflows.summaries.BUILT_IN", {"noise": Noise})
    monkeypatch.setattr("abc_netid.models.generation.BUILT_IN", {"empty": Empty()})

    def run(models):
        sampler = {"particles": 2000, "max_generations": 3}
        network = {"builtin": "karate_club"}
        config = {"network": network, "models": models, "summaries": "noise", "sampler": sampler}
        last = smc(config)[1].last
        assert last.t == 2
        return last

    return run


@pytest.mark.parametrize("concentration", [0.3, 1, 5])
def test_with_no_information_the_posterior_is_the_dirichlet_prior(uninformed, concentration):
    last = uninformed({"empty": {"mix": {"dirichlet": concentration}}})
    assert last.values.sum(axis=1) == pytest.approx(1)
    for share in last.values.T:
        marginal = stats.beta(concentration, 3 * concentration)
        assert ks_statistic(share, last.weights, marginal.cdf) < KS_LIMIT
    assert (
        ks_statistic(share, last.weights, stats.beta(2 * concentration, 6 * concentration).cdf)
        > KS_LIMIT
    )


CUT_AND_WHOLE = {
    "cut": {"model": "empty", "x": {"uniform": [0, 1]}},
    "whole": {"model": "empty", "x": {"uniform": [0, 0.1]}},
    "bare": {"model": "empty"},
}


def test_infeasible_proposals_do_not_bias_model_choice(uninformed):
    last = uninformed(CUT_AND_WHOLE)
    assert last.model_probabilities(3) == pytest.approx([1 / 3] * 3, abs=0.04)
    # Each model keeps a kernel of its own.
    cut, whole = (last.values[last.models == m, 0] for m in (0, 1))
    assert ks_statistic(cut, last.weights[last.models == 0], stats.uniform(0, 0.2).cdf) < KS_LIMIT
    assert whole.max() <= 0.1


def test_control_an_unnormalised_cut_prior_is_caught(uninformed, monkeypatch):
    original = Proposal.__init__

    def forgetful(self, *arguments):
        original(self, *arguments)
        self._prior = np.ones(3)

    monkeypatch.setattr(Proposal, "__init__", forgetful)
    assert uninformed(CUT_AND_WHOLE).model_probabilities(3)[0] < 0.2
