"""The perturbation kernel, in the coordinates where the prior is N(0, I)."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from abc_netid.priors import Array

_MOST_CENTRES = 500  # the density costs particles x centres, on the driver
_WIDE_SHARE = 0.15
_WIDE_VARIANCE = 2.0  # Beaumont et al.'s: twice the population's
_ROWS_AT_ONCE = 250


@dataclass(frozen=True)
class Kernel:
    """A mixture of Gaussians around the last particles, shaped like their covariance.

    Most steps are short, which keeps acceptance high; the rest are long, which keeps the
    importance weights bounded.
    """

    centres: Array
    factor: Array  # the covariance is factor @ factor.T
    narrow_variance: float

    @classmethod
    def around(cls, particles: Array, weights: Array) -> "Kernel":
        weights = weights / weights.sum()
        effective, dimension = 1 / (weights**2).sum(), particles.shape[1]
        deviations = particles - weights @ particles
        covariance = deviations.T @ (weights[:, None] * deviations)
        # A handful of particles says little about spread, so lean on the prior's until they do.
        covariance += (np.exp(-effective / (dimension + 1)) + 1e-24) * np.eye(dimension)
        # Factorise the correlations, so that axes of very different scales keep their rank.
        scales = np.sqrt(np.diag(covariance))
        correlation = covariance / np.outer(scales, scales) + 1e-9 * np.eye(dimension)
        count = min(len(weights), _MOST_CENTRES)
        chosen = weights.cumsum().searchsorted((np.arange(count) + 0.5) / count)
        silverman = (4 / (dimension + 2) / min(effective, count)) ** (2 / (dimension + 4))
        return cls(
            particles[chosen], scales[:, None] * np.linalg.cholesky(correlation), 2 * silverman
        )

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        wide = rng.random((count, 1)) < _WIDE_SHARE
        steps = rng.standard_normal((count, len(self.factor))) @ self.factor.T
        steps *= np.sqrt(np.where(wide, _WIDE_VARIANCE, self.narrow_variance))
        return self.centres[rng.integers(len(self.centres), size=count)] + steps

    def log_density(self, points: Array) -> Array:
        dimension = len(self.factor)
        whiten = np.linalg.inv(self.factor).T
        points, centres = (
            (points - self.centres[0]) @ whiten,
            (self.centres - self.centres[0]) @ whiten,
        )
        density = np.zeros(len(points))
        for start in range(0, len(points), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            squares = cdist(points[rows], centres, "sqeuclidean")
            for share, variance in (
                (_WIDE_SHARE, _WIDE_VARIANCE),
                (1 - _WIDE_SHARE, self.narrow_variance),
            ):
                bumps = np.exp(np.maximum(squares * (-0.5 / variance), -600))
                density[rows] += (
                    share * bumps.mean(axis=1) / (2 * np.pi * variance) ** (dimension / 2)
                )
        return np.log(density) - np.log(np.diag(self.factor)).sum()
