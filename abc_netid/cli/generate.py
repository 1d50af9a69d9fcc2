"""`abc-netid generate`."""

from pathlib import Path
from typing import Annotated

import typer

from abc_netid.cli.models import PluginFiles
from abc_netid.cli.network_options import Columns, Format, LargestComponent


def generate(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A model's name; `abc-netid models` lists them.")
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Where to write; the suffix sets the format."
        ),
    ],
    nodes: Annotated[int | None, typer.Option(metavar="N", help="The number of nodes.")] = None,
    like: Annotated[
        Path | None,
        typer.Option(metavar="NETWORK", help="A network whose node and edge counts to match."),
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A parameter, in YAML. May be repeated."),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="S", help="The seed.  [default: one is drawn and shown]")
    ] = None,
    plugin: PluginFiles = None,
    largest_component: LargestComponent = False,
    format: Format = None,
    columns: Columns = None,
) -> None:
    """Write a random graph from a model."""
    from abc_netid.config.overrides import parse_assignments, with_overrides
    from abc_netid.config.plugins import load_plugins
    from abc_netid.formats import check_writable, write_network
    from abc_netid.models.generation import check_not_an_input, find_model, generate_from
    from abc_netid.notes import note

    chosen = find_model(model, load_plugins(plugin).models)
    given = with_overrides({}, parse_assignments(assignments))
    check_writable(output)
    check_not_an_input(output, [like, *given.values()])
    reading = {"format": format, "columns": columns, "largest_component": largest_component}
    graph = generate_from(chosen, nodes, like, reading, seed, given)
    write_network(graph, output)
    note(f"Wrote {graph.n_nodes:,} nodes and {graph.n_edges:,} edges to {output}")
