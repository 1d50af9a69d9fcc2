"""Weighted ridge regression, with each target's penalty chosen by leave-one-out error."""

from dataclasses import dataclass

import numpy as np

from abc_netid.distances.distance import Array

_PENALTIES = 10.0 ** np.arange(-8, 2)


@dataclass(frozen=True)
class Ridge:
    centre: Array
    intercept: Array
    slopes: Array  # features x targets
    residuals: Array  # each from the fit that left its own row out, so never too small
    whitening: Array  # centred features to coordinates whose squared length is the leverage

    def predict(self, features: Array) -> Array:
        return self.intercept + (features - self.centre) @ self.slopes

    def leverage(self, features: Array) -> Array:
        return (((features - self.centre) @ self.whitening) ** 2).sum(axis=-1)


def fit_ridge(features: Array, targets: Array, weights: Array) -> Ridge:
    """Regress `targets` on standardised `features`. `weights` sum to 1."""
    centre, intercept = weights @ features, weights @ targets
    spread = np.sqrt(weights @ (features - centre) ** 2)
    spread[np.ptp(features, axis=0) == 0] = np.inf
    standard, targets = (features - centre) / spread, targets - intercept
    variances, axes = np.linalg.eigh(standard.T @ (weights[:, None] * standard))
    variances = np.maximum(variances, 0)
    scores = standard @ axes
    moments = scores.T @ (weights[:, None] * targets)

    shrinkage = 1 / (variances + _PENALTIES[:, None])
    own_pull = weights * (1 + shrinkage @ (scores**2).T)
    coefficients = shrinkage[:, :, None] * moments
    residuals = (targets - scores @ coefficients) / np.maximum(1 - own_pull, 1e-9)[:, :, None]
    best = (weights @ residuals**2).argmin(axis=0)
    each = np.arange(targets.shape[1])
    axes = axes / spread[:, None]
    return Ridge(
        centre,
        intercept,
        axes @ coefficients[best, :, each].T,
        residuals[best, :, each].T,
        axes / np.sqrt(variances + 1e-3),
    )
