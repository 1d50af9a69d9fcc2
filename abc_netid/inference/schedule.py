"""The next ε, and when a run stops."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from abc_netid.inference.generation import Generation

DEFAULT_MIN_ACCEPTANCE_RATE = 0.02
_QUANTILE = 0.3
_LEAST_FALL = 0.02

_CONVERGED = ("min_epsilon", "min_acceptance_rate", "epsilon_stalled")


@dataclass(frozen=True)
class Limits:
    min_epsilon: float = 0.0
    min_acceptance_rate: float = DEFAULT_MIN_ACCEPTANCE_RATE
    max_generations: float = math.inf
    max_simulations: float = math.inf
    max_time: float = math.inf

    def most_proposals(self, acceptances: float) -> float:
        """How many proposals may go into this many acceptances."""
        rate = self.min_acceptance_rate
        return math.ceil(round(acceptances / rate, 6)) if rate else math.inf


@dataclass(frozen=True)
class Ending:
    last: Generation | None
    reason: str
    simulations: int  # those of an unfinished generation included
    seconds: float
    rejection: bool

    @property
    def converged(self) -> bool:
        """Rejection always spends its budget, so it is judged by how few simulations it kept."""
        if (
            self.rejection
            and self.last
            and self.last.acceptance_rate <= DEFAULT_MIN_ACCEPTANCE_RATE
        ):
            return True
        return self.reason in _CONVERGED


def next_epsilon(last: Generation, limits: Limits) -> float | None:
    """A quantile of the last distances, or None when ε has stopped falling.

    Where ties or a plateau hold the quantile up, ε steps down past them.
    """
    distances = last.next_distance(last.summaries)
    lower = distances[distances < (1 - _LEAST_FALL) * distances.max()]
    if not len(lower):
        return None
    quantile = np.quantile(distances, _QUANTILE, method="lower")
    return max(float(min(quantile, lower.max())), limits.min_epsilon)


def survivors(last: Generation, limits: Limits) -> NDArray[np.bool_]:
    """The particles that the next ε would accept: already a sample of the next target."""
    epsilon = next_epsilon(last, limits)
    return last.next_distance(last.summaries) <= (math.inf if epsilon is None else epsilon)


def stop_reason(
    last: Generation, limits: Limits, simulations: int, seconds: float, rejection: bool
) -> str | None:
    """Why no generation follows `last`, given the run's totals so far."""
    reasons = {
        "min_epsilon": last.epsilon <= limits.min_epsilon,
        "min_acceptance_rate": last.simulations >= limits.most_proposals(len(last.weights)),
        "epsilon_stalled": not rejection and next_epsilon(last, limits) is None,
        "max_generations": not rejection and last.t + 1 >= limits.max_generations,
        "max_simulations": simulations >= limits.max_simulations,
        "max_time": seconds >= limits.max_time,
    }
    return next((reason for reason, holds in reasons.items() if holds), None)
