"""Numbers that describe a weighted sample, and signs that it should not be trusted."""

import numpy as np
from scipy.special import ndtr

from abc_netid.inference.candidate import Candidate
from abc_netid.inference.generation import Generation, weighted_quantiles
from abc_netid.priors import Array, Dirichlet, Discrete


def estimates(values: Array, weights: Array) -> dict[str, float]:
    weights = weights / weights.sum()
    mean = float((weights * values).sum())
    median, low, high = weighted_quantiles(values, weights, [0.5, 0.025, 0.975]).tolist()
    sd = float((weights * (values - mean) ** 2).sum() ** 0.5) if np.ptp(values) else 0.0
    return {"mean": mean, "sd": sd, "median": median, "q025": low, "q975": high}


def has_separate_modes(values: Array, weights: Array) -> bool:
    """Whether next to no weight lies in a wide stretch of the sample's middle."""
    quantiles = weighted_quantiles(values, weights, np.linspace(0.05, 0.95, 46))
    return bool(np.diff(quantiles).max() > 0.5 * np.ptp(quantiles) > 0)


def probability_error(last: Generation, model: int) -> float:
    """The Monte Carlo SD of a model's probability: a generation is an importance sample."""
    chosen = last.models == model
    deviations = chosen - last.weights[chosen].sum() / last.weights.sum()
    return float(np.sqrt(((last.weights * deviations) ** 2).sum()))


def pressed_edges(candidate: Candidate, values: Array, weights: Array) -> dict[str, float]:
    """The parameters that pile up at a prior's bound which the model itself does not have."""
    ranges = {parameter.name: parameter for parameter in candidate.model.parameters}
    shares = ndtr(candidate.coordinates(values))
    pressed = {}
    for name, prior, columns, axes in candidate.layout():
        if isinstance(prior, Dirichlet) or "choice" in prior.spec:
            continue
        share = shares[:, axes.start]
        ends = (prior.low, ranges[name].low, share), (prior.high, ranges[name].high, 1 - share)
        for bound, natural, from_bound in ends:
            if bound == natural or not np.isfinite(bound):
                continue
            if isinstance(prior, Discrete):
                at_bound = values[:, columns.start] == bound
                beyond = values[at_bound]
                beyond[:, columns.start] += 1 if bound == prior.high else -1
                piled = weights[at_bound].sum() / weights.sum() > max(0.5, 3 / prior.count)
                piled = piled and candidate.feasible(beyond).any()
            else:
                # Close to the bound, and no thinner at the bound than further in.
                near, median = weighted_quantiles(from_bound, weights, [0.05, 0.5])
                piled = median < 0.15 and near < 0.15 * median
            if piled:
                pressed[name] = float(bound)
    return pressed
