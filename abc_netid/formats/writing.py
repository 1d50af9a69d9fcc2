"""A graph to a file."""

from pathlib import Path
from typing import Any

import numpy as np

from abc_netid.errors import InputError
from abc_netid.graph import Graph


def check_writable(path: Any) -> None:
    if not Path(path).parent.is_dir():
        raise InputError(f"{path}: its folder does not exist")


def write_network(graph: Graph, path: Any) -> None:
    check_writable(path)
    if Path(path).suffix == ".npz":
        np.savez_compressed(path, format_version=1, n_nodes=graph.n_nodes, edges=graph.edges)
    elif Path(path).suffix == ".gml":
        import networkx

        networkx.write_gml(graph.to_networkx(), path)
    else:
        np.savetxt(path, graph.edges, "%d")
