from pathlib import Path
from typing import Annotated

import typer


def report(
    run: Annotated[Path, typer.Argument(help="The folder of a fit, a calibration or a sweep.")],
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="FILE", help="The page. [default: RUN/report.html]"),
    ] = None,
    figures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also save each figure there as a PDF.")
    ] = None,
) -> None:
    """Write a run's page again, and its figures for a paper."""
    from abc_netid.report.folders import write_report

    for path in write_report(run, out, figures):
        print(path)
