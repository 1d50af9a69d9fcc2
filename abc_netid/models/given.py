"""What a model may be told of the network that it is to resemble."""

from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from abc_netid.graph import Graph

OBSERVED = "observed"  # the value with which a model asks for one of `FACTS`
FACTS = ("edges", "degrees", "labels")


@dataclass(frozen=True)
class Given:
    """Every model gets `nodes`. It gets another fact where that parameter's value is "observed"."""

    nodes: int
    edges: int
    degrees: NDArray[np.int64] | None = None
    labels: NDArray | None = None  # of those nodes, then of any that were left out of the fit

    @classmethod
    def of(cls, graph: Graph, whole: Graph | None = None) -> "Given":
        """`whole` is the network of which `graph` is a part."""
        labels = graph.labelled().labels
        assert labels is not None
        if whole is not None and whole.n_nodes > graph.n_nodes:
            every = whole.labelled().labels
            assert every is not None
            kept = set(labels.tolist())
            labels = np.concatenate([labels, every[[x not in kept for x in every.tolist()]]])
        return cls(graph.n_nodes, graph.n_edges, graph.degrees, labels)

    def keeping(self, facts: Container[str]) -> "Given":
        """Without the other arrays, which grow with the network."""
        degrees = self.degrees if "degrees" in facts else None
        return replace(self, degrees=degrees, labels=self.labels if "labels" in facts else None)

    def filled(self, values: dict[str, Any]) -> dict[str, Any]:
        return values | {fact: getattr(self, fact) for fact in asked_for(values)}


def asked_for(values: dict[str, Any]) -> list[str]:
    """The facts that a model with these values is given."""
    return [fact for fact in FACTS if is_observed(values.get(fact))]


def is_observed(value: Any) -> bool:
    return isinstance(value, str) and value.strip().lower() == OBSERVED
