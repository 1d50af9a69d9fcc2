"""Could the fitted model have made the observed network? A posterior-predictive rank test.

The statistic is a graph's largest gap from the median, in predictive standard deviations. The
observed graph is pooled with the simulated ones throughout, so under the model its rank is
uniform or, since the fit has seen it, nearer the middle.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from abc_netid.inference.generation import Generation
from abc_netid.inference.proposal import Draws
from abc_netid.priors import Array

GRAPHS = 299
MISFIT_BELOW = 0.01

_RARE_ENTRY_FLOOR = 0.1


@dataclass(frozen=True)
class Check:
    p_value: float
    gaps: Array  # the observed graph's, entry by entry, signed, in predictive SDs
    departs: np.ndarray  # the entries whose gap alone would make a misfit

    def verdict(self, converged: bool) -> str:
        """A loose ε widens the predictive, so only a converged run can be said to fit."""
        if self.p_value < MISFIT_BELOW:
            return "misfit"
        return "fits" if converged else "inconclusive"


def posterior_draws(last: Generation, count: int, rng: np.random.Generator) -> Draws:
    rows = rng.choice(len(last.weights), count, p=last.weights / last.weights.sum())
    return Draws.at(last.models[rows], last.values[rows], rng)


def check(observed: Array, simulated: Array, blocks: Sequence[slice]) -> Check:
    """Test the summaries at `blocks` together; the other entries get a gap of 0."""
    pooled = np.zeros((1 + len(simulated), len(observed)))
    for block in blocks:
        pooled[:, block] = np.vstack([observed[block], simulated[:, block]])
    # The observed summaries are finite, so only graphs like that are compared with it.
    pooled = pooled[np.isfinite(pooled).all(axis=1)]
    deviations = pooled - np.median(pooled, axis=0)
    spread = deviations.std(axis=0)
    # Where nearly all graphs agree, as at a saturated radius, the odd one out scores the most
    # that pooling allows however slightly it differs, and would hide a real misfit.
    for block in blocks:
        rare = (deviations[:, block] == 0).mean(axis=0) > 0.5
        floor = _RARE_ENTRY_FLOOR * spread[block].max()
        spread[block] = np.where(rare, np.maximum(spread[block], floor), spread[block])
    gaps = deviations / np.where(spread > 0, spread, np.inf)
    largest = np.abs(gaps).max(axis=1)
    p_values = (largest[:, None] >= np.abs(gaps[0]) - 1e-12).mean(axis=0)
    return Check(float(p_values.min()), gaps[0], p_values < MISFIT_BELOW)
