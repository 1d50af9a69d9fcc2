"""What follows the last generation: the fit check, and the adjustment if that is safe."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import mannwhitneyu

from abc_netid.inference.adjustment import adjust
from abc_netid.inference.batches import Batcher
from abc_netid.inference.candidate import Candidate
from abc_netid.inference.fit_check import GRAPHS, MISFIT_BELOW, Check, check, posterior_draws
from abc_netid.inference.generation import Generation
from abc_netid.inference.proposal import CHECK_STREAM, Draws
from abc_netid.inference.watcher import Watcher
from abc_netid.priors import Array

_TRIAL_GRAPHS = 100
_WORSE_BELOW = 0.01


@dataclass(frozen=True)
class Conclusion:
    last: Generation
    predictive: Array  # every summary, fitted or not, of graphs from the unadjusted posterior
    predictive_models: np.ndarray
    fitted: Check
    others: Check | None  # of the statistics that the fit did not use
    values: Array  # the particles' parameters, adjusted for the models that have no excuse
    excuses: dict[int, str]  # why a model is not adjusted
    seconds: float


def conclude(
    candidates: Sequence[Candidate],
    last: Generation,
    batcher: Batcher,
    checker: Batcher,
    observed: Array,
    adjusting: bool,
    seed: int,
    watcher: Watcher,
) -> Conclusion:
    """`batcher` simulates the fitted summaries; `checker`, like `observed`, has the others too."""
    started = time.monotonic()
    rng = np.random.default_rng([seed, CHECK_STREAM])
    draws = posterior_draws(last, GRAPHS, rng)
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
                continue
            moved = last.values.copy()
            moved[rows, columns] = adjusted
            if _made_worse(last, rows, moved, batcher, rng):
                excuses[m] = "adjusting would worsen the match"
            else:
                values[rows] = moved[rows]
    seconds = time.monotonic() - started
    return Conclusion(last, predictive, draws.models, fitted, others, values, excuses, seconds)


def _made_worse(
    last: Generation, rows: np.ndarray, moved: Array, batcher: Batcher, rng: np.random.Generator
) -> bool:
    """Try an adjustment out. One straight line smears separate modes, or a curved ridge."""
    own = replace(last, weights=last.weights * rows)
    trials = [
        posterior_draws(each, _TRIAL_GRAPHS, rng) for each in (own, replace(own, values=moved))
    ]
    before, after = np.split(last.next_distance(batcher.summaries(Draws.joined(trials))), 2)
    return bool(mannwhitneyu(after, before, alternative="greater").pvalue < _WORSE_BELOW)
