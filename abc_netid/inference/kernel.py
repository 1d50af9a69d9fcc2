"""The perturbation kernel, in the coordinates where the prior is N(0, I)."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from abc_netid.inference.generation import evenly_resampled
from abc_netid.priors import Array

_MOST_CENTRES = 500  # the density costs particles x centres, on the driver
_ROWS_AT_ONCE = 250

# A short and a long step: their shares, and their variances in units of the particles' own over
# the root of the dimension. Shorter ones are accepted more often, but give no more effective
# particles for each simulation, and reach the tails so seldom that intervals come out too narrow.
_SHARES = np.array([0.8, 0.2])
_VARIANCES = np.array([1.5, 9.0])


@dataclass(frozen=True)
class Kernel:
    """Gaussian steps from the last particles, shaped like their covariance.

    Along each axis a step is x' = √(1 − s²) x + s ξ, which leaves the prior as it is. Where the
    particles are tight that is an ordinary random walk; where they are as wide as the prior, or in
    separate modes, it does not waste proposals in the prior's tails.
    """

    axes: Array  # the covariance's principal axes, as columns
    centres: Array  # particles, along those axes
    steps: Array  # s along each axis: a row for each length of step

    @classmethod
    def around(cls, particles: Array, weights: Array) -> "Kernel":
        weights = weights / weights.sum()
        effective, dimension = 1 / (weights**2).sum(), particles.shape[1]
        deviations = np.sqrt(weights)[:, None] * (particles - weights @ particles)
        # A handful of particles says little about spread, so lean on the prior's until they do.
        floor = np.sqrt(np.exp(-effective / (dimension + 1)) + 1e-24) * np.eye(dimension)
        # An SVD never squares the scales, so axes that differ by many orders keep their digits.
        _, spreads, axes = np.linalg.svd(np.vstack([deviations, floor]), full_matrices=False)
        variances = np.outer(_VARIANCES, spreads**2) / dimension**0.5
        chosen = evenly_resampled(weights, min(len(weights), _MOST_CENTRES))
        return cls(axes.T, particles[chosen] @ axes.T, np.sqrt(variances / (1 + variances)))

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        steps = self.steps[(rng.random(count) >= _SHARES[0]).astype(int)]
        centres = self.centres[rng.integers(len(self.centres), size=count)]
        moved = np.sqrt(1 - steps**2) * centres + steps * rng.standard_normal(steps.shape)
        return moved @ self.axes.T

    def log_density(self, points: Array) -> Array:
        points, logs = points @ self.axes, np.empty((len(self.steps), len(points)))
        for own, share, step in zip(logs, _SHARES, self.steps, strict=True):
            means = np.sqrt(1 - step**2) * self.centres / step
            for start in range(0, len(points), _ROWS_AT_ONCE):
                rows = slice(start, start + _ROWS_AT_ONCE)
                squares = cdist(points[rows] / step, means, "sqeuclidean")
                own[rows] = np.log(np.exp(np.maximum(-0.5 * squares, -600)).mean(axis=1))
            own += np.log(share) - np.log(np.sqrt(2 * np.pi) * step).sum()
        return np.logaddexp.reduce(logs)
