"""All that the sampler carries from one generation to the next."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from abc_netid.inference.mixture import Mixture
from abc_netid.study.draws import Simulated
from abc_netid.weighted import Array


@dataclass(frozen=True)
class State:
    """`kept` holds the nearest simulations so far, the nearest first, then each model's own."""

    t: int
    epsilon: float
    simulations: int  # of this generation
    seconds: float
    acceptance_rate: float  # the share of this generation's proposals that lie within ε
    particles: int
    copies: int  # the networks that each proposal makes
    searching: bool  # whether models that are behind took a share of them
    kept: Simulated
    log_proposed: Array  # at each of `kept`, the density of all draws so far
    proposed: tuple[Mixture, ...]  # for each model, that density
    observed: Array  # the fitted summaries
    entry_weights: Array  # of the distance
    levels: Array  # for each model, how near its nearest simulations are
    gains: Array  # and how much nearer the last generation brought them
    closest: Array  # for a few of them, the distance and then the values; padded with NaN
    bounds: Array  # on the probability of a model that has no particle; else NaN
    explained: Array  # by model, parameter and summary: the share of the prior's variance

    @property
    def tries(self) -> int:
        """The draws so far, infeasible ones included."""
        return round(sum(own.masses.sum() for own in self.proposed))

    def arrays(self) -> dict[str, Any]:
        flat = {field.name: getattr(self, field.name) for field in fields(self)}
        nested = {"kept": flat.pop("kept")} | dict(enumerate(flat.pop("proposed")))
        for name, own in nested.items():
            flat |= {f"{name}.{field.name}": getattr(own, field.name) for field in fields(own)}
        return flat

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> "State":
        def nested(kind: type, name: object) -> Any:
            return kind(*(arrays[f"{name}.{field.name}"] for field in fields(kind)))

        flat: dict = {k: a if a.ndim else a.item() for k, a in arrays.items() if "." not in k}
        proposed = tuple(nested(Mixture, m) for m in range(len(flat["levels"])))
        return cls(**flat, kept=nested(Simulated, "kept"), proposed=proposed)


@dataclass(frozen=True)
class Population:
    """A generation's particles: a weighted sample of the posterior."""

    particles: Simulated
    weights: Array  # sum to 1 over all models
    probability_errors: Array  # each model's, from Monte Carlo
    # Where regressions chose the particles: for each model that could have made the observed
    # summaries, its particles' predicted parameters less those predicted for the observed network.
    predictions: dict[int, Array] | None = None

    @property
    def probabilities(self) -> Array:
        return np.bincount(
            self.particles.models, self.weights, len(self.probability_errors)
        ).astype(float)

    @classmethod
    def of(cls, particles: Simulated, weights: Array, models: int) -> "Population":
        """A plain importance sample."""
        weights = weights / weights.sum()
        chosen = particles.models == np.arange(models)[:, None]
        deviations = chosen - (chosen @ weights)[:, None]
        return cls(particles, weights, np.linalg.norm(weights * deviations, axis=1))
