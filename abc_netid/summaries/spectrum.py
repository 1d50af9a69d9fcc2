"""How strongly the nodes fall into two groups that keep apart, or into two sides that link across.

These are the highest and lowest eigenvalues of the modularity matrix (Newman, 2006), with each row
over its node's degree plus the mean degree. Without the mean degree, one dangling chain would
outweigh any community (Qin and Rohe, 2013). A few steps of Lanczos's method come close to an
eigenvalue that stands apart from the rest, and otherwise end a little inside it.
"""

import numpy as np
from scipy.linalg.lapack import dsterf

from abc_netid.compiled import kernel
from abc_netid.streams import new_stream, uniform
from abc_netid.summaries.base import Vector
from abc_netid.summaries.search.tiles import Nodes

_EXHAUSTED = 1e-12  # a squared length: there is no further eigenvalue to find


def extreme_eigenvalues(indptr: Nodes, indices: Nodes, seed: int) -> tuple[float, float]:
    """The highest and the lowest, for a graph that has an edge."""
    # Each step multiplies that eigenvector's share, which starts at 1 over the node count.
    steps = len(indptr).bit_length() + 2
    diagonal, beside = _tridiagonal(indptr, indices, steps, seed)
    values = dsterf(diagonal, beside)[0] if len(beside) else diagonal
    return values[-1], values[0]


@kernel
def _tridiagonal(indptr: Nodes, indices: Nodes, most: int, seed: int) -> tuple[Vector, Vector]:
    """The matrix is symmetric once lengths are weighted by what its rows were divided by."""
    n_nodes, ends, stream = len(indptr) - 1, len(indices), new_stream(seed)
    degrees, before = np.zeros(n_nodes), np.zeros(n_nodes)
    now, following = np.zeros(n_nodes), np.zeros(n_nodes)
    diagonal, beside = np.zeros(most), np.zeros(most)
    steps, along, mean_degree = 0, 0.0, ends / n_nodes
    for node in range(n_nodes):
        degrees[node], following[node] = indptr[node + 1] - indptr[node], uniform(stream) - 0.5
    while steps < most:
        square = total = 0.0
        for node in range(n_nodes):
            following[node] -= along * now[node]
            square += (degrees[node] + mean_degree) * following[node] ** 2
            total += degrees[node] * following[node]
        if steps and square < _EXHAUSTED:
            break
        before, now, following = now, following, before
        length, along = np.sqrt(square), 0.0
        mean = total / length / ends
        for node in range(n_nodes):
            now[node] /= length
        for node in range(n_nodes):
            excess = -degrees[node] * mean
            for slot in range(indptr[node], indptr[node + 1]):
                excess += now[indices[slot]]
            following[node] = excess / (degrees[node] + mean_degree) - length * before[node]
            along += excess * now[node]
        diagonal[steps], beside[steps] = along, length
        steps += 1
    return diagonal[:steps], beside[1:steps]
