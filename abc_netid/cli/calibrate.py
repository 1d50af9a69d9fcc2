import json
from typing import Annotated

import typer

from abc_netid.cli.config_options import Assignments, ConfigFile, Json, Out, given_config
from abc_netid.notes import note


def calibrate(
    config: ConfigFile,
    out: Out = None,
    truths: Annotated[
        int | None, typer.Option(metavar="N", help="How many networks to fit. [default: 100]")
    ] = None,
    assignments: Assignments = None,
    as_json: Json = False,
) -> None:
    """Fit networks of known truth, and report coverage and error."""
    from abc_netid.workflows.calibrate import calibrate

    calibration = calibrate(given_config(config, assignments), out, truths=truths)
    print(json.dumps(calibration.results, indent=2) if as_json else calibration, flush=True)
    note(f"\nThe calibration is in {calibration.path}; open its report.html.")
