"""A file to a graph, with an account of what was read and what was dropped."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from abc_netid.checks import checked_count, checked_flag
from abc_netid.errors import InputError, unknown
from abc_netid.formats.detection import FORMATS, NETWORK_MEMBER, read_listing
from abc_netid.formats.listing import Listing
from abc_netid.formats.text import as_path, naming
from abc_netid.formats.unpacking import unpack
from abc_netid.graph import MAX_NODES, Graph
from abc_netid.graph.numbering import widen
from abc_netid.notes import counted, note

_TITLES = {
    "edgelist": "edge list",
    "bipartite": "two-mode edge list",
    "adjlist": "adjacency list",
    "matrix": "adjacency matrix",
    "biadjacency": "two-mode matrix",
    "mtx": "Matrix Market",
    "gml": "GML",
    "graphml": "GraphML",
    "gexf": "GEXF",
    "pajek": "Pajek",
    "metis": "METIS",
}


@dataclass(frozen=True)
class Reading:
    """A graph, and what was read and dropped to make it: in one line, and as a dict for JSON."""

    graph: Graph
    line: str
    record: dict[str, Any]


def read_network(
    path: str | PathLike[str],
    *,
    format: str | None = None,
    columns: str | Sequence[str | int] | None = None,
    nodes: int | None = None,
    largest_component: bool = False,
) -> Graph:
    """Read a network file, and say on stderr what was read and what was dropped.

    The format and any compression are found from the file. The options are for what it cannot
    say: `format` overrides the format, `columns` picks the two that hold an edge's ends (by name,
    or by number from 1), and `nodes` is the count with the isolated nodes that it leaves out.
    """
    reading = load_network(
        path, format=format, columns=columns, nodes=nodes, largest_component=largest_component
    )
    note(reading.line)
    return reading.graph


def load_network(
    path: str | PathLike[str],
    *,
    format: str | None = None,
    columns: str | Sequence[str | int] | None = None,
    nodes: int | None = None,
    largest_component: bool = False,
) -> Reading:
    """As `read_network`, but silent: the account comes back with the graph."""
    file = as_path(path)
    if format is not None and (format := str(format).lower()) not in FORMATS:
        raise InputError(unknown("format", format, FORMATS))
    ends = None if columns is None else _two_columns(columns)
    if ends and format in ("adjlist", "matrix", "biadjacency"):
        raise InputError(f"columns is for edge lists, not for the format {format}. Leave it out.")
    if nodes is not None:
        checked_count("nodes", nodes, most=MAX_NODES)
    checked_flag("largest_component", largest_component)
    with naming(path):
        listing = read_listing(unpack(file, NETWORK_MEMBER), format, ends)
        if nodes is not None:
            listing.labels, listing.pairs = widen(listing.labels, listing.pairs, nodes)
        if not len(listing.labels):
            raise InputError("the network has no nodes. Export it again.")
        whole = Graph(len(listing.labels), listing.pairs, listing.labels)
        graph = whole.largest_component() if largest_component else whole
        record = _record(file.name, listing, whole, graph)
    return Reading(graph, _line(record), record)


def _two_columns(columns: Any) -> tuple[int, int] | tuple[str, str]:
    parts = columns.split(",") if isinstance(columns, str) else columns
    names = [str(part).strip() for part in parts] if hasattr(parts, "__iter__") else []
    if len(names) != 2 or names[0] == names[1] or not all(names):
        raise InputError(
            f"columns must be two different columns, as in from,to or 1,3, not {columns!r}."
        )
    if not all(name.removeprefix("-").isdecimal() and len(name) < 10 for name in names):
        return names[0], names[1]
    first, second = map(int, names)
    if min(first, second) < 1 or first == second:
        raise InputError(f"columns are numbered from 1, so {columns!r} will not do. Try 1,2.")
    return first, second


def _record(name: str, listing: Listing, whole: Graph, graph: Graph) -> dict[str, Any]:
    loops = int(np.count_nonzero(listing.pairs[:, 0] == listing.pairs[:, 1]))
    return {
        "file": name,
        "format": listing.format,
        "columns": listing.columns,
        "sides": listing.sides and list(listing.sides),
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "dropped": {
            "direction": bool(listing.directed),
            "weights": bool(listing.weighted),
            "loops": loops,
            "repeats": len(listing.pairs) - loops - whole.n_edges,
            "nodes_outside_largest_component": whole.n_nodes - graph.n_nodes,
            "edges_outside_largest_component": whole.n_edges - graph.n_edges,
        },
        "remarks": listing.remarks,
    }


def _line(record: dict[str, Any]) -> str:
    kind = _TITLES.get(record["format"], record["format"])
    if record["columns"]:
        kind += ", columns " + " and ".join(map(repr, record["columns"]))
    if record["sides"]:
        kind += ", sides of {:,} and {:,}".format(*record["sides"])
    dropped = record["dropped"]
    losses = [name for name in ("direction", "weights") if dropped[name]]
    losses += [
        counted(dropped[noun + "s"], noun) for noun in ("loop", "repeat") if dropped[noun + "s"]
    ]
    if outside := dropped["nodes_outside_largest_component"]:
        edges = counted(dropped["edges_outside_largest_component"], "edge")
        losses.append(f"{counted(outside, 'node')} and {edges} outside the largest component")
    size = f"{counted(record['nodes'], 'node')}, {counted(record['edges'], 'edge')}"
    parts = [size, "dropped " + (", ".join(losses) or "nothing"), *record["remarks"]]
    return f"Read {record['file']} ({kind}): {'; '.join(parts)}."
