"""Other libraries' graphs to ours. They are known by their attributes, so none is imported."""

from collections.abc import Iterable, Mapping
from itertools import chain
from numbers import Integral
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from abc_netid.checks import checked_count
from abc_netid.errors import InputError
from abc_netid.graph.columns import is_attribute, named_ends
from abc_netid.graph.core import MAX_NODES, Graph
from abc_netid.graph.numbering import (
    Numbered,
    as_labels,
    join_sides,
    number_integers,
    number_names,
    widen,
)

_ACCEPTED = (
    "Give a Graph, a networkx or igraph graph, an adjacency matrix, "
    "a pandas table of edges, or an m x 2 array or list of edges."
)
_MISSING_END = "an edge has a missing end (None or NaN). Drop such rows first."


def as_graph(source: Any, nodes: int | None = None) -> Graph:
    """A simple undirected `Graph`: direction, weights, loops and repeats are dropped, silently.

    `source` is a `Graph`, a networkx or igraph graph, a scipy sparse or square dense adjacency
    matrix, a pandas edge table, or an m x 2 array or list of edges. `nodes` is the number of
    nodes, isolated ones included; with it, integer ids from 0 to nodes - 1 keep their numbers.
    """
    if nodes is not None:
        checked_count("nodes", nodes, most=MAX_NODES)
    if isinstance(source, Graph) and nodes in (None, source.n_nodes):
        return source
    if nodes is not None and _numbered_below(source, nodes):
        return Graph(nodes, source)
    labels, pairs = numbered(source)
    if nodes is not None:
        labels, pairs = widen(labels, pairs, nodes)
    counted = labels.dtype.kind in "iu" and np.array_equal(labels, np.arange(len(labels)))
    return Graph(len(labels), pairs, None if counted else labels)


def numbered(source: Any) -> Numbered:
    """The labels and the edges, as listed, of anything that `as_graph` takes."""
    if isinstance(source, Graph):
        return (np.arange(source.n_nodes) if source.labels is None else source.labels), source.edges
    if hasattr(source, "is_multigraph"):
        return _from_networkx(source)
    if hasattr(source, "get_edgelist"):
        named = "name" in source.vs.attributes()
        labels = as_labels(source.vs["name"]) if named else np.arange(source.vcount())
        return labels, _pairs(chain.from_iterable(source.get_edgelist()))
    if hasattr(source, "tocoo"):
        return _from_sparse(source)
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return _from_frame(source)
    if isinstance(source, str | PathLike):
        raise InputError(f"{str(source)!r} is not a graph. To read a file, use read_network.")
    if isinstance(source, bytes | Mapping) and not hasattr(source, "data"):  # G.edges is a Mapping
        raise InputError(f"a {type(source).__name__} is not a graph. {_ACCEPTED}")
    if not isinstance(source, Iterable):
        raise InputError(f"{type(source).__name__} is not a graph. {_ACCEPTED}")
    if hasattr(source, "__array__"):
        return _from_array(np.asarray(source))
    return _from_rows(list(source))


def _numbered_below(source: Any, nodes: int) -> bool:
    """What plug-in models mostly return, and which needs no numbering."""
    if not isinstance(source, np.ndarray) or source.dtype.kind not in "iu":
        return False
    return source.shape[1:] == (2,) and 0 <= source.min(initial=0) <= source.max(initial=0) < nodes


def _pairs(ends: Iterable[int]) -> NDArray[np.int64]:
    return np.fromiter(ends, np.int64).reshape(-1, 2)


def _from_networkx(graph: Any) -> Numbered:
    """Integer nodes are numbered in order of size, and others in the graph's own order."""
    names = list(graph)
    if all(issubclass(kind, Integral) for kind in set(map(type, names))):
        names.sort()
    index = dict(zip(names, range(len(names)), strict=True))
    labels = np.arange(len(names)) if names == list(range(len(names))) else as_labels(names)
    return labels, _pairs(map(index.__getitem__, chain.from_iterable(iter(graph.edges()))))


def _from_sparse(matrix: Any) -> Numbered:
    if matrix.ndim != 2 or max(matrix.shape) > MAX_NODES:
        raise InputError(
            f"an adjacency matrix has two dimensions of at most {MAX_NODES:,}, not {matrix.shape}."
        )
    entries = matrix.tocoo()
    pairs = np.column_stack([entries.row, entries.col])[_is_edge(entries.data)]
    rows, columns = (np.arange(size) for size in matrix.shape)
    return (rows, pairs) if len(rows) == len(columns) else join_sides(rows, columns, pairs)


def _is_edge(values: NDArray) -> NDArray[np.bool_]:
    return (values != 0) & ~np.isnan(values)


def _from_frame(frame: Any) -> Numbered:
    names = list(frame.columns)
    ends = named_ends(names, weak=True)
    if ends is None and len(names) > 2 and set(names) == set(frame.index):
        values = frame.loc[names].to_numpy()
        if values.shape == (len(names), len(names)) and values.dtype.kind in "biuf":
            unnamed = names == list(range(len(names)))
            return (
                _from_array(values)
                if unnamed
                else (as_labels(names), np.argwhere(_is_edge(values)))
            )
    if ends is None and (len(names) < 2 or not all(map(is_attribute, names[2:]))):
        raise InputError(
            f"no source and target among the table's columns {names[:10]}. "
            "Pass just those two: table[[a, b]]."
        )
    chosen = frame.iloc[:, list(ends or (0, 1))]
    if chosen.isna().any(axis=None):
        raise InputError(_MISSING_END)
    return _from_array(chosen.to_numpy())


def _from_rows(rows: list[Any]) -> Numbered:
    if not all(hasattr(kind, "__len__") and kind is not str for kind in set(map(type, rows))):
        raise InputError(f"each edge must be a pair of nodes. {_ACCEPTED}")
    widths = set(map(len, rows))
    if widths <= {2}:
        return _from_ends(list(chain.from_iterable(rows)))
    if len(widths) > 1:
        raise InputError(f"each edge must be a pair of nodes, but one has {max(widths - {2})}.")
    return _from_array(np.array([np.fromiter(row, object) for row in rows]))


def _from_array(array: NDArray) -> Numbered:
    if array.shape in ((0,), (0, 2)):
        return _from_ends([])
    if array.ndim == 2 and array.shape[1] == 2 and array.dtype != bool:
        if array.dtype.kind in "iu":
            return number_integers(array)
        if array.dtype.kind != "f":
            return _from_ends(array.ravel().tolist())
        if np.isnan(array).any():
            raise InputError(_MISSING_END)
        if (array != np.rint(array)).any() or np.abs(array).max() > 2**53:
            raise InputError("an edge's ends must be whole numbers or names, not fractions.")
        return number_integers(array.astype(np.int64))
    if array.ndim == 2 and array.shape[0] == array.shape[1]:
        return _from_square(array)
    raise InputError(
        f"an array of shape {array.shape} is neither m x 2 edges nor a square matrix. Drop any "
        "weights (x[:, :2]), transpose it, or make a two-mode matrix sparse (csr_array(x))."
    )


def _from_square(array: NDArray) -> Numbered:
    try:
        values = array if array.dtype.kind in "biuf" else array.astype(float)
    except (TypeError, ValueError):
        raise InputError("a square array must be an adjacency matrix, of numbers.") from None
    if len(values) == 3 and not (np.isin(values, (0, 1)).all() or (values == values.T).all()):
        raise InputError(
            "a 3 x 3 array may be a matrix or three weighted edges. Pass x != 0 or x[:, :2]."
        )
    return np.arange(len(values)), np.argwhere(_is_edge(values))


def _from_ends(ends: list[Any]) -> Numbered:
    """Edges from their ends in turn, which may be of any hashable type."""
    kinds = set(map(type, ends))
    if all(issubclass(kind, Integral | float) for kind in kinds):
        array = np.array(ends, None if ends else np.int64).reshape(-1, 2)
        if not ends or array.dtype.kind in "if":
            return _from_array(array) if ends else number_integers(array)
    codes: dict[Any, int] = {}
    try:
        pairs = _pairs(codes.setdefault(end, len(codes)) for end in ends)
    except TypeError:
        raise InputError(f"an edge's ends must be numbers or names. {_ACCEPTED}") from None
    if any(name is None or name != name for name in codes):
        raise InputError(_MISSING_END)
    return number_names(list(codes), pairs)
