"""C(R): the ordered pairs of nodes within distance R, each node with itself included."""

import numpy as np
from numpy.typing import NDArray

from abc_netid.compiled import kernel
from abc_netid.graph import Graph


@kernel
def _sizes(indptr: NDArray, indices: NDArray, sources: NDArray, out: NDArray) -> None:
    seen = np.full(len(indptr), -1, np.int64)
    queue = np.empty(len(indptr), np.uint32)
    for i in range(len(sources)):
        queue[0], seen[sources[i]], head, tail = sources[i], i, 0, 1
        for radius in range(out.shape[1]):
            out[i % len(out), radius] += tail
            stop = tail
            for node in queue[head:stop]:
                for other in indices[indptr[node] : indptr[node + 1]]:
                    if seen[other] != i:
                        seen[other], queue[tail] = i, other
                        tail += 1
            head = stop


def ball_counts(graph: Graph, max_radius: int | None = None, threads: int = 1) -> NDArray[np.int64]:
    """C(0), C(1), ..., exactly, up to `max_radius` or the diameter, whichever comes first."""
    counts = np.zeros((1, 1 + (graph.n_nodes if max_radius is None else max_radius)), np.int64)
    _sizes(*graph.csr, np.arange(graph.n_nodes), counts)
    return counts[0, : counts[0].argmax() + 1]


def ball_sizes(
    graph: Graph, sources: NDArray, max_radius: int, threads: int = 1
) -> NDArray[np.int64]:
    """A row for each of the distinct `sources`: the nodes within 0, 1, ..., `max_radius` of it."""
    sizes = np.zeros((len(sources), max_radius + 1), np.int64)
    _sizes(*graph.csr, np.array(sources, np.int64), sizes)
    return sizes
