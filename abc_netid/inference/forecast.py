"""How many simulations a run has still to make. No result depends on this guess."""

from abc_netid.inference import likeness
from abc_netid.inference.sampler import Sampler
from abc_netid.inference.state import State

_OVERSHOOT = 1.3  # of the simulations that would just bring acceptance to its floor
_SEARCH_FOR_EACH_PARAMETER = 1000  # simulations, roughly, before acceptance starts to fall
_LIKENESS_FOR_EACH_PARAMETER = 700  # proposals, for each parameter of the nearest model
_SEARCHING_GENERATIONS = 4  # more, roughly, while a model is still searching


def simulations_left(
    sampler: Sampler, last: State | None = None, spent: int = 0, unexplained: bool = False
) -> float:
    """Those that bring acceptance to its floor, and the search before it, within the budgets.

    A network that is so far `unexplained` by any model will also need the search for a likeness.
    """
    limits, n = sampler.limits, last.particles if last else sampler.particles
    to_floor, budget = limits.most_proposals(n), limits.max_simulations - spent
    if sampler.rejection:
        return min(to_floor - spent, budget)
    at_hand, copies = (n / last.acceptance_rate, last.copies) if last else (0, 1)
    parameters = sum(candidate.dimension for candidate in sampler.study.candidates)
    search = max(_SEARCH_FOR_EACH_PARAMETER * parameters - spent, 0)
    if last and last.searching:
        search = max(search, _SEARCHING_GENERATIONS * last.simulations)
    settling = copies * max(_OVERSHOOT * to_floor - at_hand, at_hand / 2)
    if last and (copies > 1 or (unexplained and sampler.may_seek_likeness)):
        settling = max(settling, _for_a_likeness(sampler, last))
    generations = limits.max_generations - (last.t + 1 if last else 0)
    doubling = copies * max(at_hand, n) * 2 ** min(generations, 60)
    return min(search + settling, doubling, budget)


def _for_a_likeness(sampler: Sampler, last: State) -> float:
    nearest, begun = sampler.study.candidates[last.kept.models[0]], last.copies > 1
    particles = last.particles if begun else likeness.particles(last.particles)
    search = _LIKENESS_FOR_EACH_PARAMETER * nearest.dimension
    return likeness.COPIES * (
        search + sampler.limits.most_proposals(particles) - begun * last.tries
    )
