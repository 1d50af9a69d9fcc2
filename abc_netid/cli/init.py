from pathlib import Path
from typing import Annotated

import typer

from abc_netid.cli.network_options import Columns, Format, LargestComponent, Nodes


def init(
    network: Annotated[Path, typer.Argument(help="A network file.")],
    format: Format = None,
    columns: Columns = None,
    nodes: Nodes = None,
    largest_component: LargestComponent = False,
) -> None:
    """Print a commented config that suits a network."""
    from abc_netid.workflows.starter import starter_config

    print(starter_config(network, format, columns, nodes, largest_component), end="")
