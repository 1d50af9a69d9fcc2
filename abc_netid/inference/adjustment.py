"""Local-linear regression adjustment (Beaumont, Zhang and Balding, 2002).

Each particle is moved to where it would lie had its summaries been the observed ones. The move is
made on the prior's normal scale, so it cannot leave the support or the simplex.
"""

import numpy as np

from abc_netid.distances.ridge import fit_ridge
from abc_netid.inference.candidate import Candidate
from abc_netid.inference.generation import effective_sample_size
from abc_netid.priors import Array

_FEWEST_EFFECTIVE = 50


def adjust(
    candidate: Candidate, values: Array, weights: Array, summaries: Array, observed: Array
) -> tuple[Array | None, str]:
    """One model's adjusted values; or None, and why that would not be safe."""
    movable = [(columns, axes) for _, p, columns, axes in candidate.layout() if not p.discrete]
    if not any(axes.stop > axes.start for _, axes in movable):
        return None, "it has no continuous parameter"
    if effective_sample_size(weights) < _FEWEST_EFFECTIVE:
        return None, "it has too few particles for a regression"
    constant = np.ptp(summaries, axis=0) == 0
    if constant.all():
        return None, "its particles' summaries are all the same"
    ridge = fit_ridge(summaries, candidate.coordinates(values), weights / weights.sum())
    if ridge.leverage(observed) >= np.quantile(ridge.leverage(summaries), 0.99):
        return None, "the observed summaries lie outside its particles', so it would extrapolate"
    moved = candidate.values(ridge.predict(observed) + ridge.residuals)
    adjusted = values.copy()
    for columns, _ in movable:
        adjusted[:, columns] = moved[:, columns]
    infeasible = ~candidate.feasible(adjusted)
    adjusted[infeasible] = values[infeasible]
    return adjusted, ""
