"""Proposals out to the pool in batches, and their outcomes back in proposal order."""

import heapq
import math
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from abc_netid.errors import RunError
from abc_netid.inference.proposal import Draws
from abc_netid.priors import Array
from abc_netid.simulation.pool import Pool
from abc_netid.simulation.simulator import (
    LONGEST_BATCH_SECONDS,
    Outcome,
    Simulator,
    failure_text,
    simulate,
)

# Long enough that Dask's few milliseconds a task do not count, short enough to waste little.
_BATCH_SECONDS = 0.25
_SHORTEST_BATCH_SECONDS = 0.03
_DRIVER_SECONDS = 0.001  # for each batch
_LARGEST_BATCH = 20_000


class OutOfTime(Exception):
    """The deadline passed while batches were out."""


class _Unsent:
    """The proposals that are still to go out, earliest first, by their place in the sequence."""

    def __init__(self, blocks: Iterator[Draws]):
        self._blocks, self._drawn = blocks, 0
        self._returned: list[tuple[int, Draws]] = []

    @property
    def first(self) -> int:
        return self._returned[0][0] if self._returned else self._drawn

    def put_back(self, start: int, draws: Draws) -> None:
        heapq.heappush(self._returned, (start, draws))

    def take(self, most: int) -> Draws:
        """Up to `most` consecutive proposals."""
        start, parts, count = self.first, [], 0
        while count < most and self.first == start + count:
            if self._returned:
                parts.append(heapq.heappop(self._returned)[1])
            else:
                parts.append(next(self._blocks))
                self._drawn += len(parts[-1])
            count += len(parts[-1])
        draws = Draws.joined(parts)
        if count > most:
            self.put_back(start + most, draws[most:])
        return draws[:most]


@dataclass
class Batcher:
    pool: Pool
    simulator: Simulator
    deadline: float = math.inf  # on the clock of time.monotonic
    seconds_each: float = 1e-3
    worker_seconds: float = 0.0

    def outcomes(
        self,
        blocks: Iterator[Draws],
        wanted: Callable[[], float],
        criterion: Callable[[int], tuple[Any, ...]] = lambda start: (),
    ) -> Generator[tuple[Draws, Outcome]]:
        """Simulate until the caller stops, or has been given `wanted()` proposals in all.

        `wanted` may be a guess that changes. `criterion` gives the distance and ε for the batch
        that begins with the `start`-th proposal, or nothing to keep every summary.
        """
        running: dict[Future, tuple[int, Draws]] = {}
        finished: dict[int, tuple[Draws, Outcome]] = {}
        unsent, given = _Unsent(blocks), 0
        try:
            while given < wanted():
                self.pool.check()
                if time.monotonic() > self.deadline:
                    raise OutOfTime
                goal, slots = math.ceil(min(wanted(), 2**62)), self.pool.slots
                while len(running) < 2 * slots and (start := unsent.first) < goal:
                    size = self._size(goal - given, goal - start, slots)
                    draws = unsent.take(min(size, goal - start))
                    running[self._submit(draws, criterion(start))] = start, draws
                for future in wait(running, 0.1, FIRST_COMPLETED).done:
                    start, draws = running.pop(future)
                    outcome = self._timed(future.result())
                    finished[start] = draws, outcome
                    if outcome.count < len(draws) and outcome.failure is None:
                        unsent.put_back(start + outcome.count, draws[outcome.count :])
                while given in finished:
                    draws, outcome = finished.pop(given)
                    given += outcome.count
                    if outcome.count:
                        yield draws[: outcome.count], outcome
                    # Only now: a failure past the generation's last acceptance must not count.
                    if outcome.failure is not None:
                        raise simulation_error(self.simulator, draws, outcome)
        finally:
            for future in running:
                future.cancel()

    def summaries(self, draws: Draws, tick: Callable[[int], None] = lambda done: None) -> Array:
        """The summaries of every one of `draws`. `tick` is told how many are done."""
        parts = []
        with closing(self.outcomes(iter([draws]), lambda: len(draws))) as outcomes:
            for _, outcome in outcomes:
                parts.append(outcome.summaries)
                tick(sum(map(len, parts)))
        return np.concatenate(parts)

    def _size(self, left: int, unsent: int, slots: int) -> int:
        """A full batch, or near the end ever smaller ones, so that the workers finish together.

        A large cluster gets longer batches, or the driver could not keep up. A shared one needs
        no small ones, since other callers fill the gaps.
        """
        total, each = self.pool.total_slots, self.seconds_each
        full = min(max(_BATCH_SECONDS, 4 * total * _DRIVER_SECONDS), 0.9 * LONGEST_BATCH_SECONDS)
        worthwhile = full if slots < total else total * _DRIVER_SECONDS
        even = min(left / slots, worthwhile / each)
        size = max(unsent / (1.5 * slots), even, _SHORTEST_BATCH_SECONDS / each)
        return math.ceil(min(size, full / each, _LARGEST_BATCH))

    def _submit(self, draws: Draws, criterion: tuple[Any, ...]) -> Future:
        packed = self.simulator.packed
        return self.pool.submit(
            simulate, packed, draws.models, draws.values, draws.seeds, *criterion
        )

    def _timed(self, outcome: Outcome) -> Outcome:
        self.worker_seconds += outcome.seconds
        if outcome.count:
            self.seconds_each = math.sqrt(self.seconds_each * outcome.seconds / outcome.count)
        return outcome


def simulation_error(simulator: Simulator, draws: Draws, outcome: Outcome) -> RunError:
    """The failure of a batch's first unfinished proposal, with what it takes to repeat it."""
    assert outcome.failure is not None
    recipe = simulator.recipes[draws.models[outcome.count]]
    values = recipe.values(draws.values[outcome.count].tolist())
    shown = "".join(f"{name}={np.asarray(value).tolist()!r}, " for name, value in values.items())
    details = failure_text(outcome.failure, simulator.plugin_functions)
    return RunError(
        f"a simulation of {recipe.label} failed, with nodes={simulator.nodes}, {shown}"
        f"seed={draws.seeds[outcome.count]}:\n{details}"
    )
