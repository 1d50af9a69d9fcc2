"""The network portrait (Bagrow, Bollt, Skufca, ben-Avraham, 2008), binned to a fixed length."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

import abc_netid as an

_SOURCES_AT_ONCE = 256


@an.summary
def portrait(graph: an.Graph, max_radius: int = 5, bins: int = 8) -> np.ndarray:
    """For each distance, the share of nodes with at least 1, 2, 4, ... others at that distance."""
    matrix, thresholds = graph.to_scipy(), 2 ** np.arange(bins)
    counts = np.zeros((max_radius, bins))
    for first in range(0, graph.n_nodes, _SOURCES_AT_ONCE):
        sources = np.arange(first, min(first + _SOURCES_AT_ONCE, graph.n_nodes))
        distances = dijkstra(matrix, indices=sources, unweighted=True, limit=max_radius)
        for radius in range(1, max_radius + 1):
            shells = (distances == radius).sum(axis=1)
            counts[radius - 1] += (shells[:, None] >= thresholds).sum(axis=0)
    return counts / graph.n_nodes
