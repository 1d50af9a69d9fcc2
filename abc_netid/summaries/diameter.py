"""The longest shortest path, exactly.

A search from one node bounds the eccentricity of every other (Takes and Kosters, 2011), and on
most real networks a handful of searches settle the diameter. Where nodes look alike, as in a
random graph or a ring, the bounds stall, and the bit-parallel search finishes the job.
"""

import numpy as np
from numpy.typing import NDArray

from abc_netid.compiled import inlined, kernel
from abc_netid.graph import Graph
from abc_netid.summaries.ball_counts import ball_counts, ball_sizes
from abc_netid.summaries.base import Summary, Vector

Indices = NDArray[np.uint32]

_SOURCES_IN_A_PASS = 512
_MOST_BALL_SIZES = 2**22


class DiameterSummary(Summary):
    """The largest diameter of any component."""

    name = "diameter"

    def __call__(self, graph: Graph, seed: int) -> Vector:
        return np.array([diameter(graph)], np.float64)

    def entry_name(self, index: int) -> str:
        return "diameter"


def diameter(graph: Graph) -> int:
    low, high, sources = _bounds(*graph.csr)
    if not len(sources):
        return low
    if 2 * len(sources) > graph.n_nodes or len(sources) * high > _MOST_BALL_SIZES:
        return len(ball_counts(graph)) - 1
    return max(low, int(ball_sizes(graph, sources, high).sum(axis=0).argmax()))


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
def _bounds(indptr: Indices, indices: Indices) -> tuple[int, int, NDArray[np.int64]]:
    """Bounds on the diameter, and nodes that hold an end of any path longer than the lower one.

    A node is open while it could be an end of such a path. Both ends must be open, so only the
    depth of the deepest open node enters a bound, and every node that closes tightens the next.
    """
    n_nodes = len(indptr) - 1
    depth, queue = np.full(n_nodes, -1, np.int32), np.zeros(n_nodes, np.uint32)
    upper, lower = np.full(n_nodes, -1, np.int32), np.full(n_nodes, 0, np.int32)
    sources, n_sources, low, high = np.zeros(n_nodes, np.int64), 0, 0, 0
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
            passes = (fewest + _SOURCES_IN_A_PASS - 1) // _SOURCES_IN_A_PASS
            if searches >= 3 + passes * min(low, 100) // 5:
                break
        for node in sources[n_sources : n_sources + fewest]:
            high = max(high, upper[node])
        n_sources += fewest
    return low, max(low, high), sources[:n_sources]
