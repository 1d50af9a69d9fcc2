"""Other libraries' graphs to ours."""

from typing import Any

import numpy as np

from abc_netid.graph.core import Graph


def as_graph(source: Any) -> Graph:
    """A `Graph` from a networkx graph or an m x 2 array of edges."""
    if isinstance(source, Graph):
        return source
    if hasattr(source, "adj"):
        index = {node: i for i, node in enumerate(source)}
        return Graph(len(index), [(index[u], index[v]) for u, v in source.edges()])
    labels, ends = np.unique(source, return_inverse=True)
    return Graph(len(labels), ends.reshape(-1, 2), labels)
