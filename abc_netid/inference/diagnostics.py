"""Numbers that describe a weighted sample, and signs that it should not be trusted."""

import numpy as np
from scipy.special import ndtr

from abc_netid.observations import BUILT_IN as OBSERVATIONS
from abc_netid.priors.maps import Dirichlet, Discrete
from abc_netid.study.candidate import Candidate
from abc_netid.weighted import Array, column_ranks, mean_and_sd, weighted_quantiles

_PRIOR_DRAWS = 4000
_CONFOUNDED = 0.7  # a correlation
_MODE_GAP = 0.5  # of the central 90%'s width
_PILED_WEIGHT, _PILED_TIMES = 0.5, 3  # on a discrete prior's last value; the latter, of its share
_CLOSE_TO_BOUND = 0.15  # in the prior's ranks
_NEGLIGIBLE_WIDENING = 0.01
_FEWEST_FEASIBLE = 20
_SURPRISING, _HELD_BACK = 2.8, 0.5  # in SDs
# So many SDs out, a thin tail has less than this share of the median's density.
_FAR, _THIN = 6, 1e-3


def estimates(values: Array, weights: Array) -> dict[str, float]:
    weights = weights / weights.sum()
    mean = float((weights * values).sum())
    median, low, high = weighted_quantiles(values, weights, [0.5, 0.025, 0.975]).tolist()
    sd = float((weights * (values - mean) ** 2).sum() ** 0.5) if np.ptp(values) else 0.0
    return {"mean": mean, "sd": sd, "median": median, "q025": low, "q975": high}


def has_separate_modes(values: Array, weights: Array) -> bool:
    """Whether next to no weight lies in a wide stretch of the sample's middle."""
    quantiles = weighted_quantiles(values, weights, np.linspace(0.05, 0.95, 46))
    return bool(np.diff(quantiles).max() > _MODE_GAP * np.ptp(quantiles) > 0)


def at_prior_bounds(candidate: Candidate, values: Array, weights: Array) -> dict[str, float]:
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
            if not np.isfinite(bound) or _is_at(bound, natural, prior.high - prior.low):
                continue
            if isinstance(prior, Discrete):
                at_bound = values[:, columns.start] == bound
                beyond = values[at_bound]
                beyond[:, columns.start] += 1 if bound == prior.high else -1
                least = max(_PILED_WEIGHT, _PILED_TIMES / prior.count)
                piled = weights[at_bound].sum() / weights.sum() > least
                piled = piled and candidate.feasible(beyond).any()
            else:
                # Close to the bound, and no thinner at the bound than further in.
                near, median = weighted_quantiles(from_bound, weights, [0.05, 0.5])
                piled = median < _CLOSE_TO_BOUND and near < _CLOSE_TO_BOUND * median
            if piled:
                pressed[name] = float(bound)
    return pressed


def against_prior(candidate: Candidate, values: Array, weights: Array) -> list[str]:
    """The parameters that the network draws far into a tail where the prior thins out to nothing.

    The posterior is then a compromise that neither supports. Were the prior right, the posterior
    mean of a normal coordinate would have a variance of 1 less the posterior's own.
    """
    means, sds = mean_and_sd(candidate.coordinates(values), weights)
    found = []
    for name, prior, _, axes in candidate.layout():
        if isinstance(prior, Dirichlet | Discrete):
            continue
        mean, sd = means[axes.start], sds[axes.start]
        surprising = mean**2 > _SURPRISING**2 * max(1 - sd**2, 0.5)
        # A normal prior holds the mean back by this many of the posterior's SDs.
        if surprising and abs(mean) * sd > _HELD_BACK:
            middle, far = prior.density(prior.values(np.array([[0], [_FAR * np.sign(mean)]])))
            if far < _THIN * middle:
                found.append(name)
    return found


def _is_at(bound: float, natural: float, width: float) -> bool:
    """Whether widening would gain next to nothing, as for a rate whose prior starts at 0.001."""
    return bound == natural or abs(bound - natural) <= _NEGLIGIBLE_WIDENING * min(width, 1)


def learned_shares(candidate: Candidate, values: Array, weights: Array) -> dict[str, float]:
    """For each free column, 1 less the posterior's SD over the prior's. Both are taken on the
    scale of the prior's ranks, so that the answer does not depend on a parameter's units."""
    prior = candidate.draw(_PRIOR_DRAWS)
    if (feasible := candidate.feasible(prior)).sum() > _FEWEST_FEASIBLE:
        prior = prior[feasible]
    shares = {}
    for name, own, drawn in zip(candidate.column_names, values.T, np.sort(prior.T), strict=True):
        before = drawn.searchsorted(drawn).std()
        after = float(mean_and_sd(drawn.searchsorted(own) * 1.0, weights)[1])
        if before > 0:
            shares[name] = round(max(1 - after / before, 0), 3)
    return shares


def confounded(candidate: Candidate, values: Array, weights: Array) -> list[tuple[str, str]]:
    """Each observation rate with the parameters that it trades off against in the posterior."""
    rates = {step.rate.name for step in OBSERVATIONS.values()}
    ranks = column_ranks(values)
    mean, sd = mean_and_sd(ranks, weights)
    standard = (ranks - mean) / np.where(sd > 0, sd, np.inf)
    correlations = (weights[:, None] * standard).T @ standard / weights.sum()
    names = candidate.column_names
    return [
        (names[rate], names[other])
        for rate, other in zip(*np.nonzero(np.abs(correlations) > _CONFOUNDED), strict=True)
        if names[rate] in rates and other < rate
    ]
