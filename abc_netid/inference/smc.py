"""Our sampler, kernel and schedule as parts of `pyabc.ABCSMC`, which drives the generations."""

import math
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from abc_netid.inference.acceptance import Simulated, Unfinished
from abc_netid.inference.batches import Batcher
from abc_netid.inference.history import RunningHistory
from abc_netid.inference.kernel import Kernel
from abc_netid.inference.quiet_pyabc import pyabc
from abc_netid.inference.sampler import Sampler
from abc_netid.inference.schedule import Ending, next_epsilon, stop_reason, survivors
from abc_netid.inference.watcher import Watcher

_SURVIVORS_PER_DIMENSION = 20  # with fewer, a kernel is fitted to all of its model's particles
_UNUSED_MODEL_PRIOR = pyabc.RV("randint", 0, 1)  # made once, since each takes milliseconds


def run_smc(
    sampler: Sampler,
    batcher: Batcher,
    path: Path | None,
    watcher: Watcher,
    prior_sample: Simulated | None = None,
) -> Ending:
    """Run, or carry on with, the history at `path` until a limit is reached."""
    names = [(candidate.label, candidate.column_names) for candidate in sampler.candidates]
    simulator = batcher.simulator
    blocks = {s.name: block for s, block in zip(simulator.summaries, simulator.blocks, strict=True)}
    with closing(RunningHistory(path, names, blocks)) as history:
        if history.last is None:
            history.start(sampler.rule.observed)
        started = time.monotonic() - sum(seconds for *_, seconds in history.overview)
        batcher.deadline = started + sampler.limits.max_time
        adapter = _Sampler(sampler, batcher, history, watcher, prior_sample)
        abc = _driver(sampler, adapter, history)
        while True:
            totals = history.total_nr_simulations, time.monotonic() - started
            last = history.last
            if last and (reason := stop_reason(last, sampler.limits, *totals, sampler.rejection)):
                break
            try:
                abc.run_generation(0 if sampler.rejection else history.max_t + 1)
            except Unfinished as unfinished:
                reason = unfinished.reason
                totals = totals[0] + unfinished.simulations, time.monotonic() - started
                break
            watcher.finished(history.last)
        history.done()
        return Ending(last, reason, *totals, sampler.rejection)


def _driver(sampler: Sampler, adapter: "_Sampler", history: RunningHistory) -> Any:
    abc = pyabc.ABCSMC(
        [pyabc.Model(candidate.label) for candidate in sampler.candidates],
        [pyabc.Distribution() for _ in sampler.candidates],
        pyabc.NoDistance(),
        sampler.particles,
        model_prior=_UNUSED_MODEL_PRIOR,
        transitions=[_Transition(sampler, history, m) for m in range(len(sampler.candidates))],
        eps=_Epsilon(sampler, history),
        sampler=adapter,
    )
    abc.history = history
    # pyABC checks limits only between generations, so ours are not handed to it.
    abc.initialize_components_before_run(0, math.inf, 0, math.inf, None, 0)
    return abc


class _Epsilon(pyabc.Epsilon):
    def __init__(self, sampler: Sampler, history: RunningHistory):
        self._limits, self._history = sampler.limits, history

    def __call__(self, t: int) -> float:
        last = self._history.last
        if last is None or t == 0:
            return math.inf  # generation 0 finds its own
        return last.epsilon if t <= last.t else next_epsilon(last, self._limits) or 0.0


class _Transition(pyabc.transition.Transition):
    """One for each model: a shared one would keep only the last model's fit."""

    def __init__(self, sampler: Sampler, history: RunningHistory, model: int):
        self._sampler, self._history, self._model = sampler, history, model
        self.kernel: Kernel | None = None

    def __deepcopy__(self, memo: dict) -> "_Transition":
        return self  # pyABC's copies serve only schemes that we do not use

    def fit(self, X: pd.DataFrame, w: np.ndarray) -> None:
        candidate, last = self._sampler.candidates[self._model], self._history.last
        if candidate.dimension and last is not None:
            coordinates = candidate.coordinates(X[candidate.column_names].to_numpy())
            near = survivors(last, self._sampler.limits)[last.models == self._model]
            near |= near.sum() < _SURVIVORS_PER_DIMENSION * candidate.dimension
            self.kernel = Kernel.around(coordinates[near], w[near])

    def rvs_single(self) -> Any:
        raise TypeError("proposals are drawn in blocks, by Proposal")

    def pdf(self, x: Any) -> Any:
        raise TypeError("proposals are weighted in blocks, by Proposal")


class _Sampler(pyabc.Sampler):
    def __init__(
        self,
        sampler: Sampler,
        batcher: Batcher,
        history: RunningHistory,
        watcher: Watcher,
        prior_sample: Simulated | None,
    ):
        super().__init__()
        self._sampler, self._batcher, self._history = sampler, batcher, history
        self._watcher, self._prior_sample = watcher, prior_sample

    def sample_until_n_accepted(
        self, n: int, simulate_one: Callable, t: int, *, ana_vars: Any, **unused: Any
    ) -> Any:
        sampler, last, epsilon = self._sampler, self._history.last, ana_vars.eps(t)
        tick = self._watcher.starting(t, epsilon)
        if t == 0 or last is None:
            generation = sampler.from_prior(self._batcher, tick, last or self._prior_sample)
        else:
            kernels = [transition.kernel for transition in ana_vars.transitions]
            budget = sampler.limits.max_simulations - ana_vars.prev_total_nr_simulations
            generation = sampler.from_last(self._batcher, tick, last, kernels, epsilon, budget)
        self._history.staged, self.nr_evaluations_ = generation, generation.simulations
        sample = self.sample_factory()
        columns = generation.models, generation.weights, generation.distances
        for m, weight, distance in zip(*(column.tolist() for column in columns), strict=True):
            sample.append(pyabc.Particle(m, {}, weight, {}, distance))
        return sample
