"""One finished generation, and the weighted statistics of its particles."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from abc_netid.distances.distance import Array, Distance


@dataclass(frozen=True)
class Generation:
    """Accepted particles in proposal order: all that the next generation may depend on."""

    t: int
    epsilon: float
    simulations: int
    seconds: float
    proposals: NDArray[np.int64]
    models: NDArray[np.intp]
    values: Array  # padded to the widest model
    weights: Array  # sum to 1 over all models
    distances: Array
    summaries: Array
    next_distance: Distance

    @property
    def acceptance_rate(self) -> float:
        return len(self.weights) / self.simulations

    def model_probabilities(self, count: int) -> Array:
        totals = np.bincount(self.models, self.weights, count)
        return totals / totals.sum()


def effective_sample_size(weights: Array) -> float:
    return float(weights.sum() ** 2 / (weights**2).sum()) if len(weights) else 0.0


def weighted_quantiles(values: Array, weights: Array, shares: ArrayLike) -> Array:
    return np.quantile(values, np.asarray(shares), weights=weights, method="inverted_cdf")


def evenly_resampled(weights: np.ndarray, count: int) -> np.ndarray:
    """Rows in proportion to their weights, at even steps, which adds the least noise."""
    return weights.cumsum().searchsorted((np.arange(count) + 0.5) / count * weights.sum())
