"""A generation's proposals, and their importance weights.

Proposal i of generation t depends on (seed, t, i) alone, so batch sizes, workers and finishing
order change nothing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from abc_netid.inference.candidate import Candidate
from abc_netid.inference.kernel import Kernel
from abc_netid.priors import Array
from abc_netid.streams import SEED_LIMIT

# Generators are keyed by (seed, t, block); these stand where t does, and no run gets so far.
CHECK_STREAM, TRUTH_STREAM = 2**31, 2**31 + 1

_BLOCK = 2048
_EVEN_SHARE = 0.3  # of proposals go evenly to the living models, so that a weak one is still tried


@dataclass(frozen=True)
class Draws:
    """Proposals, one to a row. `values` and `coordinates` are padded to the widest model."""

    index: NDArray[np.int64]
    models: NDArray[np.intp]
    values: Array
    coordinates: Array
    seeds: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, rows: Any) -> "Draws":
        return Draws(*(getattr(self, field.name)[rows] for field in fields(self)))

    @staticmethod
    def at(models: NDArray[np.intp], values: Array, rng: np.random.Generator) -> "Draws":
        """Simulations at given parameters, each with a new seed. They have no coordinates."""
        count = len(models)
        seeds = rng.integers(SEED_LIMIT, size=count)
        return Draws(np.arange(count), models, values, np.empty((count, 0)), seeds)

    @staticmethod
    def joined(parts: Sequence["Draws"]) -> "Draws":
        columns = ([getattr(part, field.name) for part in parts] for field in fields(Draws))
        return Draws(*map(np.concatenate, columns))


class Proposal:
    """Draw a model by `probabilities`, then its parameters from its kernel, or else its prior."""

    def __init__(
        self,
        candidates: Sequence[Candidate],
        probabilities: Array | None = None,
        kernels: Sequence[Kernel | None] | None = None,
    ):
        self._candidates = candidates
        self._kernels = kernels or [None] * len(candidates)
        # A cut prior is the whole one divided by its room.
        prior = np.array([candidate.probability for candidate in candidates])
        rooms = np.array([c.room if len(candidates) > 1 else 1.0 for c in candidates])
        self._prior = prior / rooms
        last = prior if probabilities is None else probabilities
        chances = (1 - _EVEN_SHARE) * last + _EVEN_SHARE * (last > 0) / (last > 0).sum()
        if kernels is None:
            chances = chances / rooms
        self._chances = chances / chances.sum()

    def blocks(self, *key: int, skip: int = 0) -> Iterator[Draws]:
        """The endless sequence of feasible proposals that `key` names, from the `skip`-th on."""
        start = 0
        for block in count():
            draws = self._block(np.random.default_rng([*key, block]), start)
            if start + len(draws) > skip:
                yield draws[max(skip - start, 0) :]
            start += len(draws)

    def _block(self, rng: np.random.Generator, start: int) -> Draws:
        models = rng.choice(len(self._candidates), _BLOCK, p=self._chances)
        values = np.zeros((_BLOCK, max(c.width for c in self._candidates)))
        coordinates = np.zeros((_BLOCK, max(c.dimension for c in self._candidates)))
        feasible = np.zeros(_BLOCK, bool)
        for m in np.unique(models):
            candidate, kernel, rows = self._candidates[m], self._kernels[m], models == m
            shape = (rows.sum(), candidate.dimension)
            drawn = rng.standard_normal(shape) if kernel is None else kernel.draw(shape[0], rng)
            coordinates[rows, : candidate.dimension] = drawn
            values[rows, : candidate.width] = own = candidate.values(drawn)
            feasible[rows] = candidate.feasible(own)
        # An infeasible draw loses its model too: redrawing only the parameters would favour it.
        index = start - 1 + feasible.cumsum()
        seeds = rng.integers(SEED_LIMIT, size=_BLOCK)
        return Draws(index, models, values, coordinates, seeds)[feasible]

    def weights(self, draws: Draws) -> Array:
        """π(m) π(θ | m) / (q(m) q(θ | m)), summing to 1."""
        logs = np.log(self._prior[draws.models] / self._chances[draws.models])
        for m in np.unique(draws.models):
            if (kernel := self._kernels[m]) is not None:
                rows = draws.models == m
                points = draws.coordinates[rows, : self._candidates[m].dimension]
                log_prior = -0.5 * (points**2 + np.log(2 * np.pi)).sum(axis=1)
                logs[rows] += log_prior - kernel.log_density(points)
        weights = np.exp(np.maximum(logs - logs.max(), -300))
        return weights / weights.sum()
