"""The four distances, each learned from simulations, rejected ones included."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from abc_netid.distances.distance import Array, Distance, features
from abc_netid.distances.ridge import fit_ridge

_FEWEST_TO_REGRESS = 20


@dataclass(frozen=True)
class DistanceRule:
    kind: str  # max, euclidean, adaptive or learned
    observed: Array
    blocks: Sequence[slice]  # each summary's place in the vector
    emphasis: Sequence[float]  # each summary's weight, as the user gave it

    @property
    def adapts(self) -> bool:
        """Whether it is learned afresh from each generation, or once from the prior."""
        return self.kind in ("adaptive", "learned")

    def learn(self, summaries: Array, models: np.ndarray, coordinates: Array) -> Distance:
        """`coordinates` are the parameters on the prior's normal scale, padded with zeros."""
        finite = np.isfinite(summaries).all(axis=1)
        gaps = summaries[finite] - self.observed
        norm = np.inf if self.kind == "max" else 2
        weights = np.ones(len(self.observed))
        if not len(gaps):
            return Distance(self.observed, weights, norm)
        if self.adapts:
            weights /= _entry_scales(gaps)
        if self.kind == "learned":
            projection = _projection(features(gaps * weights), models[finite], coordinates[finite])
            if len(projection):
                return Distance(self.observed, weights, norm, np.array(projection))
        for block, emphasis in zip(self.blocks, self.emphasis, strict=True):
            # A lone summary keeps its own units, so that ε is the method's gap in dimension.
            if len(self.blocks) > 1:
                sizes = np.linalg.norm(gaps[:, block] * weights[block], norm, axis=1)
                weights[block] /= float(np.median(sizes)) or sizes.mean() or 1.0
            weights[block] *= emphasis
        return Distance(self.observed, weights, norm)


def _entry_scales(gaps: Array) -> Array:
    """Each entry's spread plus its typical miss, so that one which cannot be matched counts less.

    An entry that hardly ever varies, as at a saturated radius, still gets a finite weight.
    """
    spread = np.median(np.abs(gaps - np.median(gaps, axis=0)), axis=0)
    scales = spread + np.median(np.abs(gaps), axis=0)
    scales = np.where(scales > 0, scales, np.sqrt((gaps**2).mean(axis=0)))
    return np.where(scales > 0, scales, scales[scales > 0].min() if scales.any() else 1.0)


def _projection(inputs: Array, models: np.ndarray, coordinates: Array) -> list[Array]:
    """Rows that predict each parameter and each model, in units of the prediction's own error."""
    tasks = [(inputs[models == m], coordinates[models == m]) for m in np.unique(models)]
    if len(tasks) > 1:
        tasks.append((inputs, (models[:, None] == np.unique(models)).astype(float)))
    rows: list[Array] = []
    for known, targets in tasks:
        targets = targets[:, np.ptp(targets, axis=0) > 0]
        if len(known) >= _FEWEST_TO_REGRESS and targets.size:
            ridge = fit_ridge(known, targets, np.full(len(known), 1 / len(known)))
            error = np.maximum(ridge.residuals.std(axis=0), 0.02 * targets.std(axis=0))
            rows.extend((ridge.slopes / error).T)
    return rows
