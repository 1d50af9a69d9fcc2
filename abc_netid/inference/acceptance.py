"""The two ways to fill a generation: the first n within ε, and the nearest n of many.

Both read outcomes in proposal order and stop at a proposal that the sequence alone decides. To
take them in finishing order would favour the parameters that simulate quickly.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from abc_netid.distances.distance import Array, Distance
from abc_netid.inference.batches import Batcher, OutOfTime
from abc_netid.inference.proposal import Draws
from abc_netid.inference.schedule import Limits

Tick = Callable[[int, int], None]  # told the simulations and the acceptances so far

# Acceptance is judged whenever this many acceptances are due, so a hopeless generation ends early.
_ACCEPTANCES_BETWEEN_CHECKS = 100


@dataclass(frozen=True)
class Simulated:
    draws: Draws
    summaries: Array

    def __len__(self) -> int:
        return len(self.draws)

    def __getitem__(self, rows: slice | np.ndarray) -> "Simulated":
        return Simulated(self.draws[rows], self.summaries[rows])

    @staticmethod
    def joined(parts: list["Simulated"]) -> "Simulated":
        draws = Draws.joined([part.draws for part in parts])
        return Simulated(draws, np.concatenate([part.summaries for part in parts]))


class Unfinished(Exception):
    """A limit ended a generation before it had its particles."""

    def __init__(self, reason: str, simulations: int):
        self.reason, self.simulations = reason, simulations


def first_within(
    batcher: Batcher,
    blocks: Iterator[Draws],
    n: int,
    distance: Distance,
    epsilon: float,
    limits: Limits,
    *,
    budget: float,
    expected_rate: float,
    record: int,
    tick: Tick,
) -> tuple[Simulated, list[Simulated]]:
    """The first `n` proposals within `epsilon`, and up to `record` first ones, near or not."""
    accepted: list[Simulated] = []
    recorded: list[Simulated] = []
    count = seen = 0
    due = min(n, _ACCEPTANCES_BETWEEN_CHECKS)

    def wanted() -> float:
        rate = (count + 5) / (seen + 5 / expected_rate)
        guess = seen + 1.03 * (n - count + 2) / rate
        # Allowing for error in the rate, so that a hopeless generation has little left in flight.
        doubtful = rate * (1 - 2 / math.sqrt(count + 5)) < limits.min_acceptance_rate
        return min(guess, budget, limits.most_proposals(due if doubtful else n))

    def criterion(start: int) -> tuple:
        return () if start < record else (distance, epsilon)

    try:
        with closing(batcher.outcomes(blocks, wanted, criterion)) as outcomes:
            for draws, outcome in outcomes:
                batch = Simulated(draws[outcome.kept], outcome.summaries)
                recorded.append(batch[batch.draws.index < record])
                accepted.append(batch[distance(batch.summaries) <= epsilon][: n - count])
                places, seen = accepted[-1].draws.index, seen + len(draws)
                while seen >= (check := limits.most_proposals(due)) and due <= n:
                    if count + (places < check).sum() < due:
                        raise Unfinished("min_acceptance_rate", int(check))
                    due = n + 1 if due == n else min(n, due + _ACCEPTANCES_BETWEEN_CHECKS)
                count += len(places)
                if count == n:
                    used = [part[part.draws.index <= places[-1]] for part in recorded]
                    return Simulated.joined(accepted), used
                tick(seen, count)
    except OutOfTime:
        raise Unfinished("max_time", seen) from None
    raise Unfinished("max_simulations", seen)


def all_of(batcher: Batcher, blocks: Iterator[Draws], count: int, tick: Tick) -> Simulated:
    """The first `count` proposals."""
    parts, seen = [], 0
    try:
        with closing(batcher.outcomes(blocks, lambda: count)) as outcomes:
            for draws, outcome in outcomes:
                parts.append(Simulated(draws, outcome.summaries))
                seen += len(draws)
                tick(seen, seen)
    except OutOfTime:
        raise Unfinished("max_time", seen) from None
    return Simulated.joined(parts)


def nearest(
    batcher: Batcher,
    blocks: Iterator[Draws],
    n: int,
    distance: Distance,
    best: Simulated,
    seen: int,
    *,
    enough: float,
    budget: float,
    tick: Tick,
) -> tuple[Simulated, int]:
    """Go on from `best`, the nearest of the first `seen` proposals, until `n` lie within `enough`
    or the budget or time is spent. Gives the nearest `n`, or fewer, and the proposals used.

    Workers are sent the n-th distance so far, so they reject early and memory stays flat.
    """
    best, distances = _keep_nearest(best, distance, n)
    first = seen

    def within() -> int:
        return int((distances <= enough).sum())

    def wanted() -> float:
        return 0 if within() == n else budget - first

    def criterion(start: int) -> tuple:
        return distance, distances.max() if len(best) == n else math.inf

    try:
        with closing(batcher.outcomes(blocks, wanted, criterion)) as outcomes:
            for draws, outcome in outcomes:
                batch = Simulated(draws[outcome.kept], outcome.summaries)
                good = batch.draws.index[distance(batch.summaries) <= enough]
                missing = n - within()
                seen = int(good[missing - 1] if len(good) >= missing else draws.index[-1]) + 1
                merged = Simulated.joined([best, batch[batch.draws.index < seen]])
                best, distances = _keep_nearest(merged, distance, n)
                if within() == n:
                    break
                tick(seen, len(best))
    except OutOfTime:
        pass
    return best, seen


def _keep_nearest(simulated: Simulated, distance: Distance, n: int) -> tuple[Simulated, Array]:
    """The nearest `n` at a finite distance, in proposal order; ties go to the earlier."""
    distances = distance(simulated.summaries)
    rows = np.sort(distances.argsort(kind="stable")[:n])
    rows = rows[np.isfinite(distances[rows])]
    return simulated[rows], distances[rows]
