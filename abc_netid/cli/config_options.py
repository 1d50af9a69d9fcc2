"""The options of the commands that run a config."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from abc_netid.config.source import ConfigSource

ConfigFile = Annotated[Path, typer.Argument(metavar="CONFIG", help="A YAML config.")]
Out = Annotated[
    Path | None,
    typer.Option("--out", "-o", metavar="DIR", help="The folder to write. [default: under runs/]"),
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY.PATH=VALUE", help="Change a key of the config. Repeatable."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the results as JSON.")]


def given_config(file: Path, assignments: list[str] | None) -> "ConfigSource":
    from abc_netid.config.overrides import parse_assignments
    from abc_netid.config.source import load_config

    return load_config(file, parse_assignments(assignments))
