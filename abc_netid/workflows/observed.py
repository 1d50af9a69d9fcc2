"""The config's `network` section to the observed graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from abc_netid.config.plugins import Plugins
from abc_netid.config.source import ConfigSource
from abc_netid.config.text import plain
from abc_netid.errors import InputError, unknown
from abc_netid.formats import load_network
from abc_netid.graph import Graph, as_graph
from abc_netid.models import Model
from abc_netid.models.generation import find_model
from abc_netid.models.values import complete_values
from abc_netid.workflows.candidates import with_paths

BUILT_IN_NETWORKS = {
    "davis_southern_women": "davis_southern_women_graph",
    "florentine_families": "florentine_families_graph",
    "karate_club": "karate_club_graph",
    "les_miserables": "les_miserables_graph",
}

STRAY_SHARE = 0.01


@dataclass(frozen=True)
class Observed:
    graph: Graph
    origin: dict[str, Any]  # the file and what was dropped from it, or the true model
    line: str


def observe(source: ConfigSource, plugins: Plugins) -> Observed:
    section = source.config.network
    with source.at("network"):
        if str(section.path) in BUILT_IN_NETWORKS and not source.path(str(section.path)).exists():
            raise InputError(f"no such file; for networkx's, write {{builtin: {section.path}}}")
        if section.path is not None:
            reading = load_network(
                source.path(section.path),
                format=section.format,
                columns=section.columns,
                nodes=section.nodes,
                largest_component=bool(section.largest_component),
            )
            graph, origin, line = reading.graph, reading.record, reading.line
        else:
            graph, origin, name = _made(source, plugins)
            graph = graph.largest_component() if section.largest_component else graph
            line = f"{name}: {graph.n_nodes:,} nodes, {graph.n_edges:,} edges."
        if graph.n_edges == 0:
            raise InputError("the network has no edges, so there is nothing to fit")
    # Sorted, as it will come back from the run folder.
    return Observed(Graph(graph.n_nodes, graph.edges, graph.labels), section.origin or origin, line)


def _made(source: ConfigSource, plugins: Plugins) -> tuple[Graph, dict[str, Any], str]:
    section = source.config.network
    if section.builtin is not None:
        import networkx

        name = section.builtin.removesuffix("_graph")
        if name not in BUILT_IN_NETWORKS:
            raise InputError(unknown("built-in network", name, BUILT_IN_NETWORKS))
        graph = as_graph(getattr(networkx, BUILT_IN_NETWORKS[name])(), nodes=section.nodes)
        return graph, {"builtin": name}, name
    if section.model is None:
        return as_graph(section.graph, nodes=section.nodes), {}, "Network"
    assert section.nodes is not None
    model, seed = find_model(section.model, plugins.models), section.seed or 0
    values = complete_values(
        model, section.nodes, with_paths(source, model, section.parameters or {})
    )
    graph = model.generate_for_user(section.nodes, seed, values)
    origin = {
        "model": model.name,
        "parameters": plain(_truth(model, section.nodes, values)),
        "seed": seed,
    }
    return graph, origin, f"Made by {model.name}"


def _truth(model: Model, nodes: int, values: dict[str, Any]) -> dict[str, Any]:
    """The true values, under the names of the posterior's columns."""
    truth = dict(model.derived(nodes, values))
    for parameter in model.parameters:
        value = values.get(parameter.name)
        if value is not None and parameter.kind == "simplex":
            parts = model.parts(parameter.name, values)
            truth |= {f"{parameter.name}.{part}": x for part, x in zip(parts, value, strict=True)}
        elif value is not None and parameter.kind != "graph":
            truth[parameter.name] = value
    return truth


def stray_nodes(graph: Graph) -> int:
    return graph.n_nodes - int(np.bincount(graph.components()).max())


def require_component_choice(source: ConfigSource, graph: Graph, models: Sequence[Model]) -> None:
    """Stray nodes bias a model that makes connected graphs, so the user must decide about them."""
    section = source.config.network
    connected = [model.name for model in models if model.connected]
    if section.largest_component is not None or section.model is not None or not connected:
        return
    if (stray := stray_nodes(graph)) > STRAY_SHARE * graph.n_nodes:
        with source.at("network"):
            raise InputError(
                f"{stray:,} of {graph.n_nodes:,} nodes lie outside the largest component, which "
                f"would bias {connected[0]}, whose graphs are connected. Write "
                "network: {path: ..., largest_component: true} to fit that component alone, or "
                "largest_component: false to keep every node"
            )
