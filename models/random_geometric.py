"""The random geometric graph, with its radius set by the edge count."""

import numpy as np
from scipy.spatial import KDTree

import abc_netid as an


@an.model(priors={"dimension": {"integers": [1, 6]}}, ranges={"dimension": (1, 20)})
def random_geometric(
    nodes: int, rng: np.random.Generator, edges: int, dimension: int
) -> np.ndarray:
    """Points fall uniformly in a unit cube, and the nearest `edges` pairs are linked."""
    points = rng.random((nodes, dimension))
    tree = KDTree(points)
    radius = 0.5 * (2 * max(edges, 1) / nodes**2) ** (1 / dimension)
    while len(pairs := tree.query_pairs(radius, output_type="ndarray")) < edges:
        radius *= 2 ** (1 / dimension)
    lengths = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1)
    return pairs[lengths.argsort()[:edges]]
