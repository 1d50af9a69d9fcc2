"""What the user sees while a fit runs."""

import math
import time
from collections.abc import Callable

from abc_netid.inference.forecast import simulations_left
from abc_netid.inference.gathering import Tick
from abc_netid.inference.sampler import Sampler
from abc_netid.inference.state import Population, State
from abc_netid.notes import note
from abc_netid.weighted import effective_sample_size

_WORTH_A_FORECAST_SECONDS = 10


class Watcher:
    """Shows nothing."""

    def starting(self, last: State | None, simulations: int, seconds: float) -> Tick:
        """Told the last generation, and the run's totals so far."""
        return lambda simulations, accepted: None

    def finished(self, state: State, population: Population) -> None:
        pass

    def checking(self, label: str) -> Callable[[int, int], None]:
        return lambda done, total: None


class Forecaster(Watcher):
    """Estimates how long the sampling has still to go."""

    def __init__(self, sampler: Sampler):
        self._sampler, self._unexplained = sampler, False

    def finished(self, state: State, population: Population) -> None:
        self._unexplained = state.t > 0 and population.predictions is None

    def starting(self, last: State | None, simulations: int, seconds: float) -> Tick:
        started, sampler = time.monotonic(), self._sampler
        t, first = 0, last.simulations if last and sampler.rejection else 0
        if last and not sampler.rejection:
            t = last.t + 1
        planned = self.simulations_left(last, simulations)

        def tick(done: int, accepted: int) -> None:
            elapsed = time.monotonic() - started
            speed = max(done - first, 1) / elapsed
            left = min(
                (planned + first - done) / speed, sampler.limits.max_time - seconds - elapsed
            )
            self.going(t, done, speed, left)

        return tick

    def going(self, t: int, done: int, speed: float, left: float) -> None:
        """Told the generation, its simulations so far and each second, and the seconds left."""

    def simulations_left(self, last: State | None, spent: int) -> float:
        return simulations_left(self._sampler, last, spent, self._unexplained)


class Narrator(Forecaster):
    """A live line within a generation, and a lasting one after it."""

    def __init__(self, sampler: Sampler, show: Callable[[str], None]):
        super().__init__(sampler)
        self._show = show

    def going(self, t: int, done: int, speed: float, left: float) -> None:
        self._show(f"generation {t}: {done:,} simulations, {speed:,.0f}/s{_left(left)}")

    def finished(self, state: State, population: Population) -> None:
        super().finished(state, population)
        note(
            f"generation {state.t}: ε {state.epsilon:<8.3g} "
            f"acceptance {state.acceptance_rate:>5.1%}  "
            f"ESS {effective_sample_size(population.weights):>5,.0f} "
            f"{state.simulations / state.seconds:>7,.0f} simulations/s"
        )

    def checking(self, label: str) -> Callable[[int, int], None]:
        started = time.monotonic()

        def tick(done: int, total: int) -> None:
            left = (time.monotonic() - started) / done * (total - done)
            self._show(f"fit check of {label}: {done:,} of {total:,} networks{_left(left)}")

        return tick


def _left(seconds: float) -> str:
    if not _WORTH_A_FORECAST_SECONDS < seconds < math.inf:
        return ""
    amount = f"{seconds / 60:.0f} min" if seconds > 90 else f"{round(seconds, -1):.0f} s"
    return f", roughly {amount} left"
