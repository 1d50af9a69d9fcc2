"""One generation of SMC-ABC, or of rejection ABC.

No simulation is thrown away while it is among the nearest. So a generation's particles are the
nearest of all simulations so far (Lenormand, Jabot and Deffuant, 2013). Generation 0 draws from the
prior, and rejection ABC is that one carried on. Each later generation takes these steps:

1. Fit a proposal to the last particles (`proposal`), and choose the next ε (`schedule`).
2. Simulate until enough lie within ε, and keep the nearest (`gathering`).
3. Weight what is kept against all the proposals so far (`weighting`).
4. Take the nearest as the particles, or choose among them by regressions (`sharpening`).
"""

import math
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from abc_netid.distances.rule import DistanceRule
from abc_netid.errors import RunError
from abc_netid.inference import likeness, schedule, trailing, weighting
from abc_netid.inference.explaining import explained_shares
from abc_netid.inference.gathering import Gathered, Keep, Tick, gather
from abc_netid.inference.proposal import Proposal, first_proposal, next_proposal
from abc_netid.inference.sharpening import sharpened
from abc_netid.inference.state import Population, State
from abc_netid.study.batches import Batcher
from abc_netid.study.draws import Draws, Simulated
from abc_netid.study.study import FITTING_STREAM, Study

# A second distance chooses the particles among this many times as many simulations.
_POOL_TIMES, _LARGEST_POOL = 10, 20_000
_PILOT_FOR_EACH_MODEL = 300
_ANY_FINITE = sys.float_info.max  # as an ε

# Guesses at the acceptance rate, which set only how much work is sent out ahead.
_PRIOR_RATE, _SEARCH_RATE = 0.01, 1e-6


@dataclass(frozen=True)
class Sampler:
    study: Study
    rule: DistanceRule
    particles: int
    rejection: bool
    limits: schedule.Limits
    epsilons: float | list[float]  # a quantile, or the values themselves
    seed: int

    @property
    def pilot_size(self) -> int:
        """How many prior simulations the distance takes its scales from."""
        n, models = self.particles, len(self.study.candidates)
        size = max(2 * n, min(_PILOT_FOR_EACH_MODEL, n) * models)
        return int(min(size, self.limits.max_simulations))

    @property
    def prior_budget(self) -> float:
        """How many prior simulations generation 0 may reach."""
        return min(self.limits.max_simulations, self.limits.most_proposals(self.particles))

    @property
    def may_seek_likeness(self) -> bool:
        return self.rule.kind == "auto" and len(self.study.givens) == 1

    def first(
        self,
        batcher: Batcher,
        tick: Tick,
        start: State | Simulated | None = None,
        guide: tuple[int, Proposal] | None = None,
    ) -> State:
        """Generation 0: from scratch, from prior simulations at hand, or from an earlier try.

        With a `guide`, it is a later generation that draws from that proposal and keeps nothing.
        """
        started, n, models = time.monotonic(), self.particles, len(self.study.candidates)
        t, proposal = guide or (0, first_proposal(self.study))
        if start is None:
            start = batcher.first(self._blocks(t, proposal, guide is None), self.pilot_size, tick)
        if isinstance(start, State):
            started -= start.seconds
            weights, explained = start.entry_weights, start.explained
            so_far = Gathered(start.kept, start.simulations, start.tries)
        else:
            pilot = start[: self.pilot_size]
            weights = self.rule.weights(pilot.summaries)
            explained = explained_shares(self.study, pilot[:0] if guide else pilot)
            start = replace(start, distances=batcher.distances(start, self.rule.distance(weights)))
            if self.rule.chooses_again:  # half the memory and the disk, for regressions alone
                start = replace(start, summaries=start.summaries.astype(np.float32))
            so_far = Gathered(start[self._keep.rows(start)], len(start), int(start.tries[-1]))
        # SMC goes on only to the first ε of a list, or where too few distances were finite.
        listed = self.epsilons[0] if isinstance(self.epsilons, list) else None
        goal = _ANY_FINITE if listed is None else listed
        gathered = gather(
            batcher,
            self._blocks(t, proposal, guide is None, so_far.simulations),
            so_far,
            self.rule.distance(weights),
            self._keep,
            particles=n,
            epsilon=self.limits.min_epsilon if self.rejection else goal,
            budget=self.prior_budget,
            expected_rate=_PRIOR_RATE,
            tick=tick,
        )
        if len(kept := gathered.kept) < n:
            raise RunError(_no_posterior(gathered))
        proposed = weighting.drawn(proposal, gathered.tries)
        levels = trailing.levels(kept, self._keep.each)
        return State(
            t=t,
            epsilon=self._epsilon_met(kept[:n], listed or 0.0),
            simulations=gathered.simulations,
            seconds=time.monotonic() - started,
            acceptance_rate=n / gathered.simulations,
            particles=n,
            copies=1,
            searching=False,
            kept=kept,
            log_proposed=weighting.log_densities(proposed, kept),
            proposed=proposed,
            observed=self.rule.observed,
            entry_weights=weights,
            levels=levels,
            gains=levels,
            closest=trailing.closest(kept, models),
            bounds=np.full(models, np.nan),
            explained=explained,
        )

    def next(
        self, batcher: Batcher, tick: Tick, last: State, population: Population, budget: float
    ) -> State | str:
        """The generation after `last`, within `budget` simulations; or why there is none."""
        started, t = time.monotonic(), last.t + 1
        rng = np.random.default_rng([self.seed, FITTING_STREAM, t])
        afresh = self._turns_to_likeness(last, population)
        weights = weighting.importance_weights(self.study, last)
        proposal = next_proposal(self.study, last, weights, population, rng, afresh)
        epsilon, size = self._aim(last, proposal)
        if afresh:
            last = likeness.start(last)
            size = max(size, likeness.FIRST_SIZE * last.particles)
        n, affordable = last.particles, math.ceil(min(budget, schedule.ENDLESS) / last.copies)
        # A new start that is cut short has chosen nothing, and is worse than the last generation.
        if afresh and affordable < size:
            return "max_simulations"
        go_on = partial(
            gather,
            batcher,
            distance=self.rule.distance(last.entry_weights),
            keep=self._keep if last.copies == 1 else replace(self._keep, overall=n),
            particles=n,
            expected_rate=_SEARCH_RATE if proposal.search_size else last.acceptance_rate / 2,
            tick=tick,
            copies=last.copies,
        )
        blocks, so_far = self._blocks(t, proposal), Gathered(last.kept, 0, 0)
        gathered = go_on(blocks, so_far, epsilon=epsilon, budget=min(size, affordable))
        if len(gathered.kept) < n:  # a new start, with many distances that are not finite
            blocks = self._blocks(t, proposal, skip=gathered.simulations)
            most = min(self.limits.most_proposals(n), affordable)
            gathered = go_on(blocks, gathered, epsilon=_ANY_FINITE, budget=most)
        if gathered.out_of_time and (afresh or not gathered.simulations):
            return "max_time"
        if len(kept := gathered.kept) < n:
            return "max_simulations" if gathered.simulations >= affordable else "not_settled"
        latest = weighting.drawn(proposal, gathered.tries)
        proposed, log_proposed = weighting.with_generation(last, latest, kept)
        levels = trailing.levels(kept, self._keep.each)
        return replace(
            last,
            t=t,
            epsilon=self._epsilon_met(kept[:n], epsilon),
            simulations=gathered.simulations * last.copies,
            seconds=time.monotonic() - started,
            acceptance_rate=schedule.acceptance_rate(last, gathered, proposal.chances),
            searching=bool(proposal.search_size),
            kept=kept,
            log_proposed=log_proposed,
            proposed=proposed,
            levels=levels,
            gains=levels / likeness.FIRST_STEPS if afresh else trailing.gains(last, levels),
            closest=trailing.closest(kept, len(levels), last.closest),
        )

    def population(self, state: State) -> Population:
        n, weights = state.particles, weighting.importance_weights(self.study, state)
        if self.rule.chooses_again and state.copies == 1:
            pool = slice(self._keep.overall)
            if chosen := sharpened(self.study, self.rule, state.kept[pool], weights[pool], n):
                return chosen
        return Population.of(state.kept[:n], weights[:n], len(self.study.candidates))

    def stop_reason(
        self, last: State, population: Population, simulations: int, seconds: float
    ) -> str | None:
        """Why no generation follows `last`, given the run's totals so far."""
        limits, candidates = self.limits, self.study.candidates
        if last.epsilon <= limits.min_epsilon:
            return "min_epsilon"
        if self.rejection:
            if last.simulations >= limits.most_proposals(self.particles):
                return "min_acceptance_rate"
            return schedule.spent_budget(limits, 0, simulations, seconds)
        if len(candidates) == 1 and not candidates[0].dimension:
            return "no_parameters"
        listed = isinstance(self.epsilons, list)
        searching = not listed and trailing.searching(self.study, last).any()
        if not searching and not self._turns_to_likeness(last, population):
            if schedule.next_epsilon(last, self.epsilons, limits) is None:
                return "min_epsilon" if listed else "epsilon_stalled"
            if reason := schedule.convergence(last, population, limits):
                return reason
        return schedule.spent_budget(limits, last.t + 1, simulations, seconds)

    @cached_property
    def _keep(self) -> Keep:
        n = overall = self.particles
        if self.rule.chooses_again:
            overall = min(_POOL_TIMES * n, max(2 * n, _LARGEST_POOL))
        return Keep(overall, trailing.own_counts(self.study) * (len(self.study.candidates) > 1))

    def _aim(self, last: State, proposal: Proposal) -> tuple[float, float]:
        """The next generation's ε, and the most proposals that it may spend on reaching it."""
        epsilon = schedule.next_epsilon(last, self.epsilons, self.limits) or 0.0
        if isinstance(self.epsilons, list):
            return epsilon, self.limits.most_proposals(last.particles)
        if proposal.search_size:
            return self.limits.min_epsilon, proposal.search_size
        return epsilon, schedule.generation_budget(last, self.limits)

    def _epsilon_met(self, particles: Simulated, aim: float) -> float:
        return schedule.epsilon_met(float(particles.distances[-1]), aim, self.epsilons, self.limits)

    def _turns_to_likeness(self, last: State, population: Population) -> bool:
        if isinstance(self.epsilons, list) or not self.may_seek_likeness:
            return False
        return likeness.is_due(self.study, last, population, self.limits, self.epsilons)

    def _blocks(
        self, t: int, proposal: Proposal, prior: bool = False, skip: int = 0
    ) -> Iterator[Draws]:
        sources = None if prior else [own.draw for own in proposal.mixtures]
        return self.study.blocks((self.seed, t), proposal.chances, sources, skip)


def _no_posterior(gathered: Gathered) -> str:
    cause = "too few of them had finite summaries and distances; check those, and the priors"
    if gathered.out_of_time:
        cause = "max_time stopped the run; raise it, or lower sampler.particles"
    return (
        f"no generation finished in {gathered.simulations:,} simulations, so there is no "
        f"posterior: {cause}"
    )
