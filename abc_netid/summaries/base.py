"""What a fit needs of a summary."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from abc_netid.graph import Graph

Vector = NDArray[np.float64]
Screen = Callable[[Graph, int], Vector | None]


class Summary(ABC):
    """A graph to a vector of fixed length. Instances are small, and are pickled to the workers."""

    name: str

    @classmethod
    def for_network(cls, observed: Graph) -> Self:
        """The summary with its settings checked, and those left out suited to `observed`.

        A subclass takes its settings as keyword arguments; the YAML's keys are read off them.
        """
        return cls()

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting as plain data. Given to `for_network`, they make the same summary."""
        return {}

    @abstractmethod
    def __call__(self, graph: Graph, seed: int) -> Vector:
        """The summary, on one thread. Whatever is random in it comes from `seed`."""

    def screen(self, low: Vector, high: Vector) -> Screen:
        """Like calling the summary, but free to give None once an entry is surely out of bounds."""
        return self

    def edges_within(self, nodes: int, low: Vector, high: Vector) -> tuple[float, float]:
        """The edge counts outside which `screen` rejects a graph without looking at it."""
        return -np.inf, np.inf

    def entry_name(self, index: int) -> str:
        """What a user calls one entry of a vector, such as "R = 3"."""
        return f"entry {index + 1}"
