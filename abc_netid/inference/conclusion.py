"""What follows the last generation: the fit check, and the adjustment if that is safe."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from abc_netid.inference.adjustment import adjust
from abc_netid.inference.batches import Batcher
from abc_netid.inference.candidate import Candidate
from abc_netid.inference.fit_check import GRAPHS, MISFIT_BELOW, Check, check, posterior_draws
from abc_netid.inference.generation import Generation
from abc_netid.inference.watcher import Watcher
from abc_netid.priors import Array

_CHECK_STREAM = 2**32  # beyond any generation's number


@dataclass(frozen=True)
class Conclusion:
    last: Generation
    predictive: Array  # every summary, fitted or not, of graphs from the unadjusted posterior
    predictive_models: np.ndarray
    fitted: Check
    others: Check | None  # of the statistics that the fit did not use
    values: Array  # the particles' parameters, adjusted for the models that have no excuse
    excuses: dict[int, str]  # why a model is not adjusted


def conclude(
    candidates: Sequence[Candidate],
    last: Generation,
    checker: Batcher,
    observed: Array,
    adjusting: bool,
    seed: int,
    watcher: Watcher,
) -> Conclusion:
    """`checker` simulates, and `observed` holds, the fitted summaries and then the others."""
    draws = posterior_draws(last, GRAPHS, np.random.default_rng([seed, _CHECK_STREAM]))
    predictive = checker.summaries(draws, watcher.checking)
    used, blocks = last.summaries.shape[1], checker.simulator.blocks
    unused = [block for block in blocks if block.start >= used]
    fitted = check(observed, predictive, [block for block in blocks if block.start < used])
    others = check(observed, predictive, unused) if unused else None

    values, excuses = last.values.copy(), {}
    for m, candidate in enumerate(candidates):
        rows, columns = last.models == m, slice(candidate.width)
        if not adjusting:
            excuses[m] = "adjust is none"
        elif fitted.p_value < MISFIT_BELOW:
            excuses[m] = "the fit is a misfit, so it would extrapolate"
        else:
            particles = values[rows, columns], last.weights[rows], last.summaries[rows]
            adjusted, excuse = adjust(candidate, *particles, observed[:used])
            if adjusted is None:
                excuses[m] = excuse
            else:
                values[rows, columns] = adjusted
    return Conclusion(last, predictive, draws.models, fitted, others, values, excuses)
