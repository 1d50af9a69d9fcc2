"""What the estimators ask of data, be it points or a network: how much lies within each radius."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from abc_netid.i3d import checked_count
from abc_netid.machine import usable_cores
from abc_netid.notes import progress

Integers = NDArray[np.int64]
Result = TypeVar("Result")


class Balls(ABC):
    """The balls round every centre. Centres come in blocks, so memory stays small.

    `centre` says whether the centre's own site is part of a ball.
    """

    centre: bool
    size: dict[str, int]
    details: dict[str, Any]
    weights: Integers
    """How many centres each row of `sizes` stands for, over all the blocks in turn."""
    n_blocks: int
    largest_radius: int
    """How far a search for neighbours may go."""

    def __init__(self, threads: int | None):
        self.threads = usable_cores() if threads is None else checked_count("threads", threads)

    def check_radius(self, radius: int) -> None:  # noqa: B027
        """Refuse a user's radius that cannot be served, or warn of one that misleads."""

    @abstractmethod
    def totals(self, max_radius: int) -> Integers:
        """The sum over all centres of the ball's size at radius 0, 1, ..., `max_radius`."""

    @abstractmethod
    def sizes(self, block: int, max_radius: int) -> Integers:
        """A row for each centre of a block: its ball's size at radius 0, 1, ..., `max_radius`."""

    @abstractmethod
    def boxes(self, sides: Sequence[int]) -> Integers:
        """How many boxes of each side cover the data."""

    def over_blocks(self, work: Callable[[int], Result]) -> list[Result]:
        """`work` on every block, in order, with progress."""
        results = []
        threads = min(self.threads, usable_cores(), self.n_blocks)
        pool = ThreadPoolExecutor(threads)
        try:
            with progress() as show:
                for result in (pool.map if threads > 1 else map)(work, range(self.n_blocks)):
                    results.append(result)
                    show(f"Counting neighbours: {len(results) / self.n_blocks:.0%}")
        finally:
            pool.shutdown(cancel_futures=True)
        return results
