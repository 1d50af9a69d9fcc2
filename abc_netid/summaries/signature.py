"""The I3D signature of a network."""

from typing import Any, Self

import numpy as np

from abc_netid.graph import Graph, as_graph
from abc_netid.i3d import DEFAULT_MAX_RADIUS, Signature, checked_radius, inner_radii
from abc_netid.summaries.ball_counts import ball_counts
from abc_netid.summaries.base import Summary, Vector


def signature(
    graph: Any,
    max_radius: int | None = None,
    *,
    sources: int | str | None = None,
    seed: int | None = None,
    threads: int | None = None,
    ratio: float = 0.5,
    rounding: str = "floor",
) -> Signature:
    """The dimension of a network at each radius."""
    graph = as_graph(graph)
    limit = DEFAULT_MAX_RADIUS if max_radius is None else checked_radius(max_radius)
    counts = ball_counts(graph, limit)
    largest = max(len(counts) - 1, 1) if max_radius is None else limit
    inner = inner_radii(np.arange(1, largest + 1), ratio, rounding)
    size = {"nodes": graph.n_nodes, "edges": graph.n_edges}
    return Signature.from_counts(counts, inner, size=size, details={"sources": "all"})


class SignatureSummary(Summary):
    name = "signature"

    def __init__(self, max_radius: int, sources: int | str, ratio: float, rounding: str):
        self._settings: dict[str, Any] = {
            "max_radius": max_radius,
            "sources": sources,
            "ratio": ratio,
            "rounding": rounding,
        }

    @classmethod
    def for_network(
        cls,
        observed: Graph,
        max_radius: int | None = None,
        sources: int | str | None = None,
        ratio: float = 0.5,
        rounding: str = "floor",
    ) -> Self:
        found = signature(observed, max_radius, ratio=ratio, rounding=rounding)
        return cls(len(found.radius), "all", ratio, rounding)

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self._settings)

    def __call__(self, graph: Graph, seed: int) -> Vector:
        return signature(graph, **self._settings).dimension

    def entry_name(self, index: int) -> str:
        return f"R = {index + 1}"
