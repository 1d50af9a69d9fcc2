"""Albert and Barabási's model with local events (2000), as networkx has it."""

import networkx as nx
import numpy as np

import abc_netid as an


@an.model(
    priors={"m": {"integers": [1, 4]}, "p": {"uniform": [0, 0.49]}, "q": {"uniform": [0, 0.49]}},
    ranges={"m": (1, 1000), "p": (0, 1), "q": (0, 1)},
)
def extended_barabasi_albert(
    nodes: int, rng: np.random.Generator, m: int, p: float, q: float
) -> nx.Graph:
    """Each step adds m links (probability p), rewires m (q), or else adds a node with m links.

    p + q must stay below 1.
    """
    return nx.extended_barabasi_albert_graph(nodes, m, p, q, seed=int(rng.integers(2**32)))
