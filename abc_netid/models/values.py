"""A user's parameter values, checked and completed."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from abc_netid.errors import InputError, unknown
from abc_netid.graph import MAX_EDGES, MAX_NODES
from abc_netid.machine import lacks_memory, usable_memory
from abc_netid.models.base import Model, Parameter, Values, given_network

# Upper bounds on a generator's work arrays plus the graph, its sorted edges and its CSR form.
_BYTES_PER_NODE = 128
_BYTES_PER_EDGE = 80
_SUM_TOLERANCE = 0.02  # shares typed as 0.33, 0.33, 0.33 are thirds
_LARGEST_WHOLE = 2**62

_NODES = Parameter("nodes", "integer", "the number of nodes", 1, MAX_NODES)


def graph_bytes(nodes: int, edges: float) -> float:
    """A bound on the memory that making and holding one graph takes."""
    return _BYTES_PER_NODE * nodes + _BYTES_PER_EDGE * edges


def check_memory(nodes: int, edges: float, at_once: int = 1) -> None:
    """Refuse a size of which this machine cannot hold `at_once` graphs."""
    size = f"a graph of {nodes:,} nodes and about {edges:,.0f} edges"
    if edges > MAX_EDGES:
        raise InputError(f"{size} passes the limit of {MAX_EDGES:,} edges; lower the density")
    needed = at_once * graph_bytes(nodes, edges)
    if lacks_memory(needed):
        copies = f" for {at_once} at once" if at_once > 1 else ""
        raise InputError(
            f"{size} needs up to {needed / 1e9:,.1f} GB of memory{copies}, and there is "
            f"{usable_memory() / 1e9:,.1f} GB; lower the size or the density"
        )


def range_in_words(parameter: Parameter) -> str:
    """What a number must be, such as 'a whole number from 1 to 4'."""
    kind = "a whole number" if parameter.kind == "integer" else "a number"
    if math.isinf(parameter.high):
        return kind if math.isinf(parameter.low) else f"{kind} of at least {parameter.low:,}"
    return f"{kind} from {parameter.low:,} to {parameter.high:,}"


def _number(label: str, parameter: Parameter, value: Any) -> float:
    whole = parameter.kind == "integer"
    limit = _LARGEST_WHOLE if whole else 1e300
    if isinstance(value, np.generic):
        value = value.item()
    if (
        isinstance(value, bool)
        or not isinstance(value, int | float)
        or not max(parameter.low, -limit) <= value <= min(parameter.high, limit)
        or (whole and value != int(value))
    ):
        raise InputError(f"{label} must be {range_in_words(parameter)}, not {value!r}")
    return int(value) if whole else float(value)


def _shares(label: str, parts: list[str], value: Any) -> NDArray[np.float64]:
    if isinstance(value, Mapping):
        for part in value:
            if part not in parts:
                raise InputError(f"{label}: {unknown('share', part, parts)}")
        value = [value.get(part, 0.0) for part in parts]
    elif isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, list | tuple) or len(value) != len(parts):
        raise InputError(
            f"{label} must be a list of {len(parts)} shares, for {', '.join(parts)}, or a mapping "
            f"from those names to shares, not {value!r}"
        )
    share = Parameter("share", "real", "", 0, 1)
    shares = np.array([_number(f"each share of {label}", share, each) for each in value])
    total = shares.sum()
    if abs(total - 1) > _SUM_TOLERANCE:
        raise InputError(f"the shares of {label} must sum to 1, not {total:g}")
    # Shares that were recorded after scaling must come back unchanged, to repeat a run.
    return shares if abs(total - 1) < 1e-12 else shares / total


def checked_value(model: Model, parameter: Parameter, value: Any, values_so_far: Values) -> Any:
    """One fixed value as the model takes it. A simplex needs its settings in `values_so_far`."""
    label = f"{model.name}'s {parameter.name}"
    if parameter.kind == "simplex":
        return _shares(label, model.parts(parameter.name, values_so_far), value)
    if parameter.kind == "graph":
        return None if value is None else given_network(value, {})
    if parameter.kind == "setting":
        return model.checked_setting(parameter.name, value)
    return _number(label, parameter, value)


def checked_nodes(nodes: Any) -> int:
    return int(_number("nodes", _NODES, nodes))


def complete_values(
    model: Model, nodes: int, given: Values, like_edges: int | None = None
) -> dict[str, Any]:
    """All that `model.generate` needs, from a user's values; refuses what cannot be made.

    `like_edges` is the edge count to match where `given` does not set the density.
    """
    nodes = checked_nodes(nodes)
    parameters = {parameter.name: parameter for parameter in model.parameters}
    for name in given:
        if name not in parameters:
            raise InputError(f"{model.name}: {unknown('parameter', name, parameters)}")
    # Simplexes come last, since the settings name their parts.
    values = {
        name: checked_value(model, parameters[name], value, {})
        for name, value in given.items()
        if parameters[name].kind != "simplex"
    }
    left_out = model.defaults(nodes, like_edges or 0, {**given, **values}, alone=False)
    for name, default in left_out.items():
        if parameters[name].kind != "simplex":
            values[name] = _default_value(model, parameters[name], default)
    for name, parameter in parameters.items():
        if parameter.kind == "simplex" and name in given:
            values[name] = checked_value(model, parameter, given[name], values)
        elif parameter.kind == "simplex" and name in left_out:
            parts = len(model.parts(name, values))
            values[name] = np.full(parts, 1 / parts)
    if "edges" in parameters:
        _settle_edges(model, nodes, values, like_edges)
    for words, held in model.requirements(nodes, values).items():
        if not held:
            raise InputError(f"{model.name}: {words}")
    check_memory(nodes, float(model.expected_edges(nodes, values)))
    return values


def _default_value(model: Model, parameter: Parameter, default: Any) -> Any:
    """The model's own default, unless that is a prior."""
    if not isinstance(default, Mapping):
        return default
    if parameter.usual is None:
        meaning = f" ({parameter.meaning})" if parameter.meaning else ""
        raise InputError(f"{model.name} needs a value for {parameter.name}{meaning}")
    return parameter.usual


def _settle_edges(model: Model, nodes: int, values: dict[str, Any], like_edges: int | None) -> None:
    """Leave `edges` in `values` exactly where nothing else sets the density."""
    if setters := sorted(model.density_parameters.intersection(values)):
        if "edges" in values:
            raise InputError(f"{model.name} takes either {setters[0]} or edges: drop one")
        return
    if values.setdefault("edges", like_edges) is None:
        # Where it takes several parameters to set the density, another has ruled them out.
        others = model.density_parameters
        choices = f"{min(others)}, or for edges" if len(others) == 1 else "edges"
        raise InputError(f"{model.name} needs a value for {choices}, or a network to be like")
    least, most = model.edge_range(nodes)
    if not least <= values["edges"] <= most:
        raise InputError(
            f"{model.name} makes from {least:,} to {most:,} edges on {nodes:,} nodes, not "
            f"{values['edges']:,}; change the size or the model"
        )
