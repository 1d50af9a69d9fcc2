"""The top of the adjacency spectrum, which sees hubs and communities."""

import numpy as np
from scipy.sparse.linalg import eigsh

import abc_netid as an

_LARGEST_DENSE = 200


@an.summary
def eigenvalues(graph: an.Graph, rng: np.random.Generator, count: int = 5) -> np.ndarray:
    """The `count` largest eigenvalues, falling, with zeros where the graph has fewer."""
    matrix = graph.to_scipy()
    if graph.n_edges == 0:
        return np.zeros(count)
    if graph.n_nodes <= max(_LARGEST_DENSE, count + 1):
        values = np.linalg.eigvalsh(matrix.toarray())
    else:
        start = rng.random(graph.n_nodes)
        values = eigsh(matrix, count, which="LA", v0=start, return_eigenvectors=False)
    leading = np.sort(values)[::-1][:count]
    return np.pad(leading, (0, count - len(leading)))
