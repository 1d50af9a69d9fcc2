"""Fits without Dask, for tests of everything but the cluster."""

from concurrent.futures import Future
from contextlib import nullcontext

import numpy as np

from abc_netid.config.source import load_config
from abc_netid.inference.batches import Batcher
from abc_netid.inference.watcher import Watcher
from abc_netid.workflows.problem import build_problem


class InlinePool:
    stopped = False

    def __init__(self, slots=1):
        self.slots = self.total_slots = slots

    def submit(self, function, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future

    def check(self):
        pass

    def shared(self):
        return nullcontext()

    def stop(self, reason):
        pass


def problem_of(config):
    return build_problem(load_config(config))


def smc(config, pool=None, path=None, watcher=None):
    """The problem and the sampler's ending, with no fit check and no run folder."""
    from abc_netid.inference.smc import run_smc

    problem = problem_of(config)
    batcher = Batcher(pool or InlinePool(), problem.simulator)
    sampler = problem.sampler(config.get("seed", 1))
    return problem, run_smc(sampler, batcher, path, watcher or Watcher())


def ks_statistic(values, weights, cdf):
    """The weighted Kolmogorov-Smirnov distance, times the root of the effective sample size."""
    order = np.argsort(values)
    weights = weights[order] / weights.sum()
    gap = np.abs(weights.cumsum() - weights / 2 - cdf(values[order])).max()
    return gap / np.sqrt((weights**2).sum())


KS_LIMIT = 1.95  # exceeded by chance once in a thousand
