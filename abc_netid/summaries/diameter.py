"""The longest shortest path.

A search from one node bounds the eccentricity of every other (Takes and Kosters, 2011), and on
most real networks a handful of searches settle the diameter. Where nodes look alike, as in a
random graph or a ring, the bounds stall, and the bit-parallel search finishes the job.

On a large graph of that kind, the longest path is found at once and the rest of the time goes on
proving it. A fit can skip the proof, and search only from the nodes that lie furthest out.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from abc_netid.checks import checked_flag
from abc_netid.compiled import inlined, kernel
from abc_netid.graph import Graph
from abc_netid.summaries.ball_counts import ball_counts, growing_sizes
from abc_netid.summaries.base import Summary, Vector
from abc_netid.summaries.search.bits import WIDTH

Indices = NDArray[np.uint32]

_MOST_NODES_FOR_PROOF = 10_000
_OUTLYING_SOURCES = 2 * WIDTH
_MOST_BALL_SIZES = 2**24


class DiameterSummary(Summary):
    """The largest diameter of any component. Unless `exact`, a lower bound that is seldom short."""

    name = "diameter"

    def __init__(self, exact: bool = True):
        self._exact = exact

    @classmethod
    def for_network(cls, observed: Graph, exact: bool | None = None) -> Self:
        small = observed.n_nodes <= _MOST_NODES_FOR_PROOF
        return cls(small if exact is None else checked_flag("exact", exact))

    @property
    def settings(self) -> dict[str, Any]:
        return {"exact": self._exact}

    def __call__(self, graph: Graph, seed: int) -> Vector:
        return np.array([diameter(graph, self._exact)], np.float64)

    def entry_name(self, index: int) -> str:
        return "diameter"


def diameter(graph: Graph, exact: bool = True) -> int:
    if graph.n_nodes <= _OUTLYING_SOURCES:
        return len(ball_counts(graph)) - 1
    most = graph.n_nodes if exact else _OUTLYING_SOURCES
    low, high, sources, remoteness = _bounds(*graph.csr, most)
    if len(sources) > most:
        sources = sources[np.argpartition(-remoteness[sources], most)[:most]]
    if not len(sources):
        return low
    if exact and (2 * len(sources) > graph.n_nodes or len(sources) * high > _MOST_BALL_SIZES):
        return len(ball_counts(graph)) - 1
    return max(low, int(growing_sizes(graph, sources, high).sum(axis=1).argmax()))


@inlined
def _search(indptr: Indices, indices: Indices, source: int, depth: NDArray, queue: Indices) -> int:
    """Fill in `depth`, which is -1 where unvisited. The nodes reached are queue[:result]."""
    queue[0], depth[source], head, tail = source, 0, 0, 1
    while head < tail:
        node = queue[head]
        head += 1
        for slot in range(indptr[node], indptr[node + 1]):
            if depth[indices[slot]] < 0:
                depth[indices[slot]] = depth[node] + 1
                queue[tail] = indices[slot]
                tail += 1
    return tail


@kernel
def _bounds(indptr: Indices, indices: Indices, most: int) -> tuple[int, int, Indices, NDArray]:
    """Bounds on the diameter, and nodes that hold an end of any path longer than the lower one.

    A node is open while it could be an end of such a path. Both ends must be open, so only the
    depth of the deepest open node enters a bound, and every node that closes tightens the next.
    Last comes each node's total distance from the searches. No more than `most` will follow.
    """
    n_nodes = len(indptr) - 1
    depth, queue = np.full(n_nodes, -1, np.int32), np.zeros(n_nodes, np.uint32)
    upper, lower = np.full(n_nodes, -1, np.int32), np.full(n_nodes, 0, np.int32)
    sources, n_sources, low, high = np.zeros(n_nodes, np.uint32), 0, 0, 0
    remoteness = np.zeros(n_nodes, np.int64)
    for first in range(n_nodes):
        if upper[first] >= 0:
            continue
        source, searches, fewest = first, 0, n_nodes + 1
        while fewest:
            size = _search(indptr, indices, source, depth, queue)
            eccentricity = depth[queue[size - 1]]
            low, reach = max(low, eccentricity), 0
            for node in queue[:size]:
                upper[node] = upper[node] if searches else size - 1
                reach = depth[node] if upper[node] > low else reach
            searches += 1
            upper[source] = 0
            # A longer path has an end more than half way out from any node.
            deep, best = 0, np.int64(-(2**62))
            for node in queue[:size]:
                upper[node] = min(upper[node], depth[node] + reach)
                lower[node] = max(lower[node], depth[node], eccentricity - depth[node])
                remoteness[node] += depth[node]
                deep += upper[node] > low and 2 * depth[node] > low
                # Alternate: an outlying node raises `low`, and a central one closes many.
                if searches % 2:
                    merit = np.int64(upper[node]) << 32
                else:
                    merit = np.int64(indptr[node + 1] - indptr[node]) - (
                        np.int64(lower[node]) << 32
                    )
                if merit > best and upper[node] > 0:
                    source, best = node, merit
            if deep < fewest:
                fewest = 0
                for node in queue[:size]:
                    if upper[node] > low and 2 * depth[node] > low:
                        sources[n_sources + fewest] = node
                        fewest += 1
            for node in queue[:size]:
                depth[node] = -1
            # Give up once these searches have cost a fair share of the passes that would remain.
            passes = (min(fewest, most) + WIDTH - 1) // WIDTH
            if searches >= 6 + passes * min(low, 100) // 12:
                break
        for node in sources[n_sources : n_sources + fewest]:
            high = max(high, upper[node])
        n_sources += fewest
    return low, max(low, high), sources[:n_sources], remoteness
