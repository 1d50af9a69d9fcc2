"""A problem to its conclusion: the steps that a fit and each fit of a calibration share."""

import gc
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from abc_netid.errors import RunError
from abc_netid.inference.acceptance import Simulated
from abc_netid.inference.batches import Batcher
from abc_netid.inference.conclusion import Conclusion, conclude
from abc_netid.inference.sampler import Sampler
from abc_netid.inference.schedule import Ending
from abc_netid.inference.watcher import Watcher
from abc_netid.priors import Array
from abc_netid.workflows.problem import Problem

_CHECK_COST = 4  # roughly, of a graph with every summary against one rejected early


@contextmanager
def pyabc_loaded() -> Iterator[None]:
    """Import pyABC, and meanwhile keep the collector off its many objects.

    One full collection would leave every worker idle for as long as a generation takes.
    """
    import_module("abc_netid.inference.smc")
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


def solve(
    problem: Problem,
    sampler: Sampler,
    batcher: Batcher,
    observed: Array,
    watcher: Watcher,
    history: Path | None = None,
    prior_sample: Simulated | None = None,
) -> tuple[Ending, Conclusion]:
    """Sample, check and adjust. `observed` has every summary that the check tests."""
    from abc_netid.inference.smc import run_smc  # late, so that workers start while pyABC loads

    ending = run_smc(sampler, batcher, history, watcher, prior_sample)
    if ending.last is None:
        raise RunError(_no_posterior(ending))
    plain = replace(batcher, deadline=math.inf, seconds_each=_CHECK_COST * batcher.seconds_each)
    checker = replace(plain, simulator=problem.check_simulator)
    adjusting = problem.config.adjust == "auto"
    return ending, conclude(
        problem.candidates, ending.last, plain, checker, observed, adjusting, sampler.seed, watcher
    )


def _no_posterior(ending: Ending) -> str:
    cause = f"{ending.reason} stopped the run; raise it, or lower sampler.particles"
    if ending.reason == "no_finite_distances":
        cause = "too few simulations had finite summaries; check the summaries and the priors"
    done = f"no generation finished in {ending.simulations:,} simulations"
    return f"{done}, so there is no posterior: {cause}"
