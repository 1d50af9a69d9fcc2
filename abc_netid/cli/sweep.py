from abc_netid.cli.config_options import Assignments, ConfigFile, Out, given_config
from abc_netid.errors import RunError
from abc_netid.notes import note


def sweep(config: ConfigFile, out: Out = None, assignments: Assignments = None) -> None:
    """Run a config's grid. Run it again to do what is missing."""
    from abc_netid.workflows.status import sweep_status
    from abc_netid.workflows.sweep import sweep

    done = sweep(given_config(config, assignments), out)
    print(sweep_status(done), flush=True)
    note(f"\nThe table is {done.path / 'results.csv'}; open report.html beside it.")
    if failed := done.failed:
        raise RunError(
            f"{len(failed):,} of {len(done.cells):,} cells failed; running the sweep again "
            "tries only those"
        )
