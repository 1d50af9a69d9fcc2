"""What the user sees while a fit runs."""

import math
import time
from collections.abc import Callable

from abc_netid.inference.acceptance import Tick
from abc_netid.inference.fit_check import GRAPHS
from abc_netid.inference.generation import Generation, effective_sample_size
from abc_netid.inference.sampler import Sampler
from abc_netid.notes import note

_WORTH_A_FORECAST_SECONDS = 10


class Watcher:
    """Shows nothing."""

    def starting(self, t: int, epsilon: float) -> Tick:
        return lambda simulations, accepted: None

    def finished(self, generation: Generation | None) -> None:
        pass

    def checking(self, graphs: int) -> None:
        pass


class Narrator(Watcher):
    """A live line within a generation, and a lasting one after it."""

    def __init__(self, sampler: Sampler, show: Callable[[str], None]):
        self._sampler, self._show, self._spent = sampler, show, 0
        self._check_began: tuple[float, int] | None = None

    def starting(self, t: int, epsilon: float) -> Tick:
        started, sampler = time.monotonic(), self._sampler

        def tick(simulations: int, accepted: int) -> None:
            speed = simulations / (time.monotonic() - started)
            text = f"generation {t}: {simulations:,} drawn from the prior"
            if t > 0:
                text = (
                    f"generation {t}: ε {epsilon:.3g}, {accepted:,}/{sampler.particles:,} "
                    f"accepted ({accepted / simulations:.1%})"
                )
            left = self._simulations_left(t, simulations, accepted / simulations if t else 0.5)
            self._show(f"{text}, {speed:,.0f}/s{_left(min(left / speed, sampler.limits.max_time))}")

        return tick

    def finished(self, generation: Generation | None) -> None:
        assert generation is not None
        g = generation
        self._spent += g.simulations
        note(
            f"generation {g.t}: ε {g.epsilon:<8.3g} acceptance {g.acceptance_rate:>5.1%}  "
            f"ESS {effective_sample_size(g.weights):>5,.0f} "
            f"{g.simulations / g.seconds:>7,.0f} simulations/s"
        )

    def checking(self, graphs: int) -> None:
        since, before = self._check_began = self._check_began or (time.monotonic(), graphs)
        each = (time.monotonic() - since) / (graphs - before) if graphs > before else 0
        self._show(f"fit check: {graphs} of {GRAPHS} networks{_left(each * (GRAPHS - graphs))}")

    def _simulations_left(self, t: int, simulations: int, rate: float) -> float:
        """If acceptance halves in each generation until it meets its floor."""
        sampler, limits = self._sampler, self._sampler.limits
        last = limits.most_proposals(sampler.particles)
        planned = last
        if not sampler.rejection and rate < limits.min_acceptance_rate:
            planned = last / 10  # the first check of acceptance will end the run
        elif not sampler.rejection and math.isfinite(last):
            size = min(sampler.particles / max(rate, 1e-9), last)
            to_floor, allowed = math.floor(math.log2(last / size)) + 1, limits.max_generations - t
            planned = size * (2 ** min(to_floor, allowed) - 1) + last / 10 * (allowed > to_floor)
        return min(planned, limits.max_simulations - self._spent) - simulations


def _left(seconds: float) -> str:
    if not _WORTH_A_FORECAST_SECONDS < seconds < math.inf:
        return ""
    amount = f"{seconds / 60:.0f} min" if seconds > 90 else f"{round(seconds, -1):.0f} s"
    return f", roughly {amount} left"
