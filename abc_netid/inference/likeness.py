"""The search for the closest likeness, where no model could have made the observed network.

One near simulation is then mostly luck, and favours parameters whose networks vary widely. So the
sampler starts again from where it stands, and each proposal makes several networks. Its distance
is the root mean square of theirs.
"""

from dataclasses import replace

import numpy as np

from abc_netid.inference import schedule, trailing
from abc_netid.inference.sharpening import FEWEST_TO_REGRESS
from abc_netid.inference.state import Population, State
from abc_netid.study.study import Study

COPIES = 5
FIRST_SIZE = 1.5  # the fewest proposals in the first generation, for each particle
FIRST_STEPS = 20  # with no gain yet to go by, a model's is its level over this

_SLOW_ACCEPTANCE = 0.1
_FIRST_ACCEPTANCE = 0.5
_FEWER_PARTICLES, _FEWEST_PARTICLES = 4, 150  # a likeness needs no large sample


def is_due(
    study: Study, last: State, population: Population, limits: schedule.Limits, quantile: float
) -> bool:
    """Whether ordinary generations have slowed down, and no model's regressions reach so far."""
    if last.copies > 1 or population.predictions is not None:
        return False
    if np.bincount(last.kept.models).max() < FEWEST_TO_REGRESS:  # too few to tell
        return False
    slow = last.acceptance_rate < max(_SLOW_ACCEPTANCE, limits.min_acceptance_rate)
    stalled = schedule.next_epsilon(last, quantile, limits) is None
    return (slow or stalled) and not trailing.searching(study, last).any()


def particles(asked: int) -> int:
    return max(asked // _FEWER_PARTICLES, min(asked, _FEWEST_PARTICLES))


def start(last: State) -> State:
    """`last` without its simulations, whose distances are of one network each."""
    return replace(
        last,
        kept=last.kept[:0],
        log_proposed=last.log_proposed[:0],
        proposed=tuple(mixture.times(0) for mixture in last.proposed),
        copies=COPIES,
        particles=particles(last.particles),
        acceptance_rate=_FIRST_ACCEPTANCE,
    )
