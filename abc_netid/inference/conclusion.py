"""What follows the last generation: each model's adjustment, if that is safe, and its check."""

import time
from dataclasses import dataclass, replace

import numpy as np

from abc_netid.distances.base import Distance
from abc_netid.inference.adjustment import WOULD_EXTRAPOLATE, adjust
from abc_netid.inference.fit_check import Checked, check
from abc_netid.inference.rank_tests import Grade
from abc_netid.inference.results import FAILS_WHEN_ADJUSTED, WORTH_NAMING
from abc_netid.inference.sampler import Sampler
from abc_netid.inference.schedule import Ending
from abc_netid.inference.watcher import Watcher
from abc_netid.study.batches import Batcher, OutOfTime
from abc_netid.study.draws import Draws, Simulated
from abc_netid.study.problem import Problem
from abc_netid.study.study import CHECK_STREAM
from abc_netid.weighted import Array

_FEWEST_PARTICLES = 10  # with fewer, a model is checked by its own nearest simulations
_TRIAL_GRAPHS = 100
_NO_TIME_FOR_A_TRIAL = "max_time left no time to try the adjustment out"
_WORSE_SDS = 2.33  # of a rank sum: 1% on one side
_CHECK_COST = 4  # roughly, of a graph with every summary against one with the fitted ones


@dataclass(frozen=True)
class Conclusion:
    ending: Ending
    values: Array  # the particles' parameters, adjusted where that was safe
    not_adjusted: dict[int, str]  # by model, the reason
    checks: dict[int, Checked]  # of the networks that those values make
    seconds: float


def conclude(
    problem: Problem,
    sampler: Sampler,
    ending: Ending,
    batcher: Batcher,
    adjusting: bool,
    watcher: Watcher,
    losers: bool = True,
) -> Conclusion:
    """`losers` says whether to check the models that cannot be the answer."""
    started, population, closest = time.monotonic(), ending.population, ending.state.closest
    distance = sampler.rule.distance(ending.state.entry_weights)
    checker = replace(
        batcher, simulator=problem.check_simulator, seconds_each=_CHECK_COST * batcher.seconds_each
    )
    values, not_adjusted, checks = population.particles.values.copy(), {}, {}
    for m in np.argsort(-population.probabilities, kind="stable").tolist():
        rng = np.random.default_rng([sampler.seed, CHECK_STREAM, m])
        rows = population.particles.models == m
        plain = _Posterior(m, values[rows], population.weights[rows], rng)
        thorough = population.probabilities[m] >= WORTH_NAMING
        moved, reason = _adjusted(problem, ending, plain) if adjusting else (None, "adjust is none")
        if moved and (fault := _fault_on_trial(plain, moved, batcher, distance)):
            moved, reason = None, fault
        if rows.sum() < _FEWEST_PARTICLES and not thorough:
            nearest = closest[m, np.isfinite(closest[m, :, 0]), 1:]
            plain = _Posterior(m, nearest, np.ones(len(nearest)), rng)
        tick, checked = watcher.checking(problem.study.labels[m]), None
        if moved:
            checked = check(problem, checker, moved.draws, thorough, tick)
            if checked and checked.grade == Grade.FAILS:
                moved, reason = None, FAILS_WHEN_ADJUSTED
        if moved:
            values[rows] = moved.values
        else:
            not_adjusted[m] = reason
            if len(plain.weights) and (thorough or losers):
                checked = check(problem, checker, plain.draws, thorough, tick)
        if checked:
            checks[m] = checked
    return Conclusion(ending, values, not_adjusted, checks, time.monotonic() - started)


@dataclass(frozen=True)
class _Posterior:
    model: int
    values: Array
    weights: Array
    rng: np.random.Generator

    def draws(self, count: int) -> Draws:
        rows = self.rng.choice(len(self.weights), count, p=self.weights / self.weights.sum())
        return Draws.at(np.full(count, self.model), self.values[rows], self.rng)


def _adjusted(problem: Problem, ending: Ending, plain: _Posterior) -> tuple[_Posterior | None, str]:
    population, candidate = ending.population, problem.study.candidates[plain.model]
    particles = population.particles[population.particles.models == plain.model]
    if population.predictions is None:
        gaps = particles.summaries - problem.fitted.astype(particles.summaries.dtype)
    elif plain.model in population.predictions or not candidate.dimension or not len(particles):
        gaps = population.predictions.get(plain.model, particles.summaries)
    else:
        return None, WOULD_EXTRAPOLATE
    adjusted, reason = adjust(candidate, particles, plain.weights, gaps.astype(np.float64))
    if adjusted is None:
        return None, reason
    values = plain.values.copy()
    values[:, : candidate.width] = adjusted
    return replace(plain, values=values), ""


def _fault_on_trial(
    plain: _Posterior, moved: _Posterior, batcher: Batcher, distance: Distance
) -> str | None:
    """Try an adjustment out. One straight line smears separate modes, or a curved ridge."""
    n = _TRIAL_GRAPHS
    seconds = 2 * n * batcher.seconds_each / batcher.pool.slots
    if 2 * seconds > batcher.deadline - time.monotonic():  # the check matters more
        return _NO_TIME_FOR_A_TRIAL
    draws = Draws.joined([plain.draws(n), moved.draws(n)])
    try:
        trial = Simulated.of(draws, batcher.summaries(draws))
    except OutOfTime:
        return _NO_TIME_FOR_A_TRIAL
    before, after = np.split(batcher.distances(trial, distance), 2)
    wins = ((after[:, None] > before).sum() - (after[:, None] < before).sum()) / 2
    worse = wins > _WORSE_SDS * np.sqrt(n * n * (2 * n + 1) / 12)
    return "adjusting would worsen the match" if worse else None
