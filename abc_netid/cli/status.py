from pathlib import Path
from typing import Annotated

import typer


def status(
    folder: Annotated[Path, typer.Argument(metavar="RUN_OR_SWEEP", help="The folder to look at.")],
) -> None:
    """Say how far a run or a sweep has come, and whether it is still running."""
    from abc_netid.workflows.status import status

    print(status(folder))
