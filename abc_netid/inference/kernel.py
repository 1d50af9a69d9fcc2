"""The perturbation kernel, in the coordinates where the prior is N(0, I)."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from abc_netid.inference.generation import evenly_resampled
from abc_netid.priors import Array

_MOST_CENTRES = 500  # the density costs particles x centres, on the driver
# Shorter steps are accepted more often, but give no more effective particles for each simulation,
# and reach the tails so seldom that 95% intervals come out too narrow.
_SHORT_VARIANCE = 1.5  # times the particles' own, over the root of the dimension
_LONG_SHARE, _LONG_VARIANCE = 0.2, 6.0  # times a short step's
_ROWS_AT_ONCE = 250


@dataclass(frozen=True)
class Kernel:
    """A mixture of Gaussians around the last particles, shaped like their covariance.

    Most steps are short, which keeps acceptance high; the rest are long, which keeps the
    importance weights bounded.
    """

    centres: Array
    factor: Array  # a short step's covariance is factor @ factor.T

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
        chosen = evenly_resampled(weights, count)
        spread = scales[:, None] * np.linalg.cholesky(correlation)
        return cls(particles[chosen], spread * (_SHORT_VARIANCE / dimension**0.5) ** 0.5)

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        long = rng.random((count, 1)) < _LONG_SHARE
        steps = rng.standard_normal((count, len(self.factor))) @ self.factor.T
        steps *= np.sqrt(np.where(long, _LONG_VARIANCE, 1.0))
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
            for share, variance in (_LONG_SHARE, _LONG_VARIANCE), (1 - _LONG_SHARE, 1.0):
                bumps = np.exp(np.maximum(squares * (-0.5 / variance), -600))
                density[rows] += (
                    share * bumps.mean(axis=1) / (2 * np.pi * variance) ** (dimension / 2)
                )
        return np.log(density) - np.log(np.diag(self.factor)).sum()
