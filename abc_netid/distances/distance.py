"""One generation's distance, as plain arrays that can be stored and sent to workers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Distance:
    """A norm of the weighted gaps to `observed`, or of a linear map of their `features`."""

    observed: Array
    weights: Array
    norm: float  # inf or 2
    projection: Array | None = None  # outputs x features

    def __call__(self, summaries: Array) -> Array:
        """Each row's distance; infinite where a summary is not finite.

        No step mixes rows, as a matrix product may, so a batch's size cannot change a digit.
        """
        with np.errstate(invalid="ignore", over="ignore"):
            gaps = (summaries - self.observed) * self.weights
            if self.projection is not None:
                expanded = features(gaps)
                gaps = np.column_stack([(expanded * row).sum(axis=1) for row in self.projection])
            distances = np.linalg.norm(gaps, self.norm, axis=1)
        return np.where(np.isfinite(distances), distances, np.inf)

    def bounds(self, epsilon: float) -> tuple[Array, Array]:
        """A box that holds every vector within `epsilon`, with room for rounding."""
        reach = (epsilon if self.projection is None else np.inf) / self.weights
        reach += 1e-9 * (reach + np.abs(self.observed))
        return self.observed - reach, self.observed + reach


def features(gaps: Array) -> Array:
    """What a regression sees: gaps with their far tails drawn in, and the squares of those."""
    tamed = np.arcsinh(gaps)
    return np.hstack([tamed, tamed**2])
