"""A file to a graph, with an account of what was read and what was dropped."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from abc_netid.errors import InputError
from abc_netid.graph import Graph
from abc_netid.notes import note


@dataclass(frozen=True)
class Reading:
    graph: Graph
    line: str
    record: dict[str, Any]


def load_network(
    path: Any,
    *,
    format: Any = None,
    columns: Any = None,
    nodes: Any = None,
    largest_component: bool = False,
) -> Reading:
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if path.suffix == ".npz":
        with np.load(path) as arrays:
            graph = Graph(int(arrays["n_nodes"]), arrays["edges"], arrays.get("labels"))
    else:
        text = path.read_text()
        if path.suffix == ".gml":
            ids = np.array(re.findall(r"\bid (\d+)", text), int)
            ends = np.array(re.findall(r"source (\d+)\s+target (\d+)", text), int)
        else:
            ids = ends = np.loadtxt(path, int, comments=["#", "%"], usecols=(0, 1), ndmin=2)
        labels = np.unique(ids)
        graph = Graph(nodes or len(labels), np.searchsorted(labels, ends))
    if largest_component:
        graph = graph.largest_component()
    record = {"file": path.name, "nodes": graph.n_nodes, "edges": graph.n_edges}
    return Reading(
        graph, f"Read {path.name}: {graph.n_nodes:,} nodes, {graph.n_edges:,} edges.", record
    )


def read_network(path: Any, **options: Any) -> Graph:
    reading = load_network(path, **options)
    note(reading.line)
    return reading.graph
