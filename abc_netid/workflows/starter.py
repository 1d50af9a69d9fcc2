"""A commented config that suits a network."""

import json
from pathlib import Path
from typing import Any

from abc_netid.config.source import load_config
from abc_netid.errors import InputError
from abc_netid.formats import read_network
from abc_netid.graph import Graph
from abc_netid.inference.schedule import DEFAULT_MIN_ACCEPTANCE_RATE
from abc_netid.summaries import BUILT_IN
from abc_netid.workflows.observed import STRAY_SHARE, stray_nodes
from abc_netid.workflows.problem import build_problem

_CLASSICAL = ("erdos_renyi", "preferential_attachment", "watts_strogatz", "planted_partition")

_TEMPLATE = """\
# Run with: abc-netid fit THIS_FILE. A relative path starts from this file's folder.
network:
{network}

# With several models, the fit chooses among them, each at the observed {edges:,} edges.
# A number fixes a parameter. `abc-netid models` lists every model and parameter.
models:
{models}

summaries:
  signature: {signature}
  # Also: degrees, clustering, diameter, modularity.

distance: max  # max | euclidean | adaptive | learned

sampler:
  particles: 1000
  min_acceptance_rate: {rate}  # the run has converged when acceptance falls below this
  # Budgets. With none, the run goes on until it has converged.
  # max_simulations: 200000
  # max_time: 10m

seed: 1
"""


def starter_config(
    path: Path, format: str | None, columns: Any, nodes: int | None, largest_component: bool
) -> str:
    reading = {"format": format, "columns": columns, "nodes": nodes}
    graph = read_network(path, **reading)
    if graph.n_edges == 0:
        raise InputError(f"{path} has no edges, so there is nothing to fit")
    # Absolute, since the config may be saved in any folder.
    keys = {"path": str(path.absolute())} | {k: v for k, v in reading.items() if v is not None}
    network = [f"  {key}: {_flow(value)}" for key, value in keys.items()]
    stray = stray_nodes(graph)
    if largest_component or stray > STRAY_SHARE * graph.n_nodes:
        network += [
            f"  # {stray:,} of {graph.n_nodes:,} nodes lie outside the largest component, and "
            "would bias models that make",
            "  # connected graphs. true fits that component alone; false keeps every node.",
            "  largest_component: true",
        ]
        graph = graph.largest_component()
    signature = BUILT_IN["signature"].for_network(graph).settings
    return _TEMPLATE.format(
        network="\n".join(network),
        edges=graph.n_edges,
        models="\n".join(_model_line(name, graph) for name in _CLASSICAL),
        signature=_flow({"max_radius": signature["max_radius"]}),
        rate=DEFAULT_MIN_ACCEPTANCE_RATE,
    )


def _model_line(name: str, graph: Graph) -> str:
    """The model with its default priors, or a comment if it cannot make such a network."""
    config = {
        "network": {"graph": graph, "largest_component": False},
        "models": {name: {"edges": graph.n_edges}},
        "summaries": {"signature": {"max_radius": 1}},
    }
    try:
        (candidate,) = build_problem(load_config(config)).candidates
    except InputError:
        return f"  # {name} cannot make {graph.n_edges:,} edges on {graph.n_nodes:,} nodes."
    priors = {parameter: prior.spec for parameter, prior in candidate.priors.items()}
    return f"  {name}: {_flow(priors)}"


def _flow(value: Any) -> str:
    """YAML on one line. JSON's quoting keeps any file name a string."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)
