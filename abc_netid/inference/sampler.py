"""One generation of SMC-ABC (Sisson et al., 2007; Beaumont et al., 2009), or of rejection ABC.

Generation 0 keeps the nearest half of a sample from the prior, from which it also learns the
distance's scales. Rejection ABC is generation 0 carried on for longer. Each later generation
perturbs the last particles, keeps the first n within ε, and weights by prior over proposal.
"""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from abc_netid.distances.distance import Distance
from abc_netid.distances.learning import DistanceRule
from abc_netid.inference.acceptance import (
    Simulated,
    Tick,
    Unfinished,
    all_of,
    first_within,
    nearest,
)
from abc_netid.inference.batches import Batcher
from abc_netid.inference.candidate import Candidate
from abc_netid.inference.generation import Generation
from abc_netid.inference.kernel import Kernel
from abc_netid.inference.proposal import Draws, Proposal
from abc_netid.inference.schedule import Limits

# An adapting distance learns from this many first proposals, which cannot be rejected early.
_RECORDED = 2000


@dataclass(frozen=True)
class Sampler:
    candidates: Sequence[Candidate]
    rule: DistanceRule
    particles: int
    rejection: bool
    limits: Limits
    seed: int

    @property
    def pilot_size(self) -> int:
        """How many prior simulations generation 0 starts from."""
        size = 2 * self.particles
        if self.rejection and self.rule.adapts:
            size = max(size, _RECORDED)
        return int(min(size, self.limits.max_simulations))

    @property
    def prior_budget(self) -> float:
        """How many prior simulations generation 0 may reach."""
        return min(self.limits.max_simulations, self.limits.most_proposals(self.particles))

    def from_prior(
        self, batcher: Batcher, tick: Tick, start: Generation | Simulated | None = None
    ) -> Generation:
        """Generation 0, from scratch, from prior simulations at hand, or from an earlier try."""
        started, n, proposal = time.monotonic(), self.particles, Proposal(self.candidates)
        if start is None:
            start = all_of(batcher, proposal.blocks(self.seed, 0), self.pilot_size, tick)
        if isinstance(start, Generation):
            started -= start.seconds
            best, seen, distance = self._particles_of(start), start.simulations, start.next_distance
        else:
            best, seen, distance = start, len(start), self._learn(start[: self.pilot_size])
        # SMC goes on only where too few distances were finite.
        enough = self.limits.min_epsilon if self.rejection else sys.float_info.max
        blocks, budget = proposal.blocks(self.seed, 0, skip=seen), self.prior_budget
        best, seen = nearest(
            batcher, blocks, n, distance, best, seen, enough=enough, budget=budget, tick=tick
        )
        if len(best) < n:
            raise Unfinished("max_time" if seen < budget else "no_finite_distances", seen)
        epsilon = float(distance(best.summaries).max())
        return _generation(0, epsilon, seen, started, best, proposal, distance, distance)

    def from_last(
        self,
        batcher: Batcher,
        tick: Tick,
        last: Generation,
        kernels: Sequence[Kernel | None],
        epsilon: float,
        budget: float,
    ) -> Generation:
        started, t, distance = time.monotonic(), last.t + 1, last.next_distance
        proposal = Proposal(self.candidates, last.model_probabilities(len(kernels)), kernels)
        accepted, recorded = first_within(
            batcher,
            proposal.blocks(self.seed, t),
            self.particles,
            distance,
            epsilon,
            self.limits,
            budget=budget,
            expected_rate=0.8 * last.acceptance_rate,
            record=_RECORDED if self.rule.adapts else 0,
            tick=tick,
        )
        following = self._learn(Simulated.joined(recorded)) if self.rule.adapts else distance
        simulations = int(accepted.draws.index[-1]) + 1
        return _generation(
            t, epsilon, simulations, started, accepted, proposal, distance, following
        )

    def _learn(self, simulated: Simulated) -> Distance:
        draws = simulated.draws
        return self.rule.learn(simulated.summaries, draws.models, draws.coordinates)

    def _particles_of(self, generation: Generation) -> Simulated:
        """Draws from the prior are weighted without their coordinates, which are not stored."""
        g, dimension = generation, max(candidate.dimension for candidate in self.candidates)
        blank = np.zeros((len(g.models), dimension)), np.zeros(len(g.models), np.int64)
        return Simulated(Draws(g.proposals, g.models, g.values, *blank), g.summaries)


def _generation(
    t: int,
    epsilon: float,
    simulations: int,
    started: float,
    accepted: Simulated,
    proposal: Proposal,
    distance: Callable[[np.ndarray], np.ndarray],
    next_distance: Distance,
) -> Generation:
    draws = accepted.draws
    return Generation(
        t,
        epsilon,
        simulations,
        time.monotonic() - started,
        draws.index,
        draws.models,
        draws.values,
        proposal.weights(draws),
        distance(accepted.summaries),
        accepted.summaries,
        next_distance,
    )
