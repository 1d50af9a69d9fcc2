"""A run's results in words, for the terminal, the page and a notebook alike."""

from collections.abc import Iterator
from dataclasses import dataclass

from abc_netid.inference.results import (
    FAILS_WHEN_ADJUSTED,
    WORTH_NAMING,
    FitCheck,
    FitResult,
    ModelResult,
)
from abc_netid.notes import counted
from abc_netid.report.phrases import departure_text, listed, probability_text

_CLEARLY_AHEAD = 3  # times the next model's probability
_LITTLE_LEARNED = 0.1
_COLLAPSED_SHARE = 0.1
_FEW_PARTICLES = 30
_FEWEST_NODES = 10
_MOST_DEPARTURES_SAID = 3
_MOST_NETWORKS_SAID = 5

_REASONS = {
    "min_epsilon": "ε reached its target",
    "min_acceptance_rate": "acceptance fell to min_acceptance_rate",
    "epsilon_stalled": "ε stopped falling",
    "no_parameters": "there is no parameter to infer",
}


@dataclass(frozen=True)
class Finding:
    alarm: str | None  # two or three words, if this is a reason for distrust
    text: str


def findings(result: FitResult) -> list[Finding]:
    """What a user must know, the reasons for distrust first."""
    misfit = result.fit_check.verdict == "misfit"
    found = [*_choice(result, misfit), *_check(result), *_reach(result), _ending(result)]
    for finding in _estimates(result.best, result.models[result.best]):
        # Where no model fits, the estimates are not the answer, and nor are their faults.
        found.append(Finding(None, finding.text) if misfit else finding)
    if result.tuning:
        text = (
            "This model sees the observed signature, so these are good settings, not a mechanism."
        )
        found.append(Finding("tuning, not inference", text))
    elif not misfit or result.fit_check.close:
        text = "Resemblance does not prove a mechanism: one that is not listed may match as well."
        found.append(Finding(None, text))
    return sorted(found, key=lambda finding: finding.alarm is None)


def headline(result: FitResult) -> str:
    alarms = dict.fromkeys(finding.alarm for finding in findings(result) if finding.alarm)
    return "; ".join(alarms).upper() if alarms else "FITS"


def verdict_text(check: FitCheck | None) -> str:
    """Two or three words."""
    if check is None:
        return "not checked"
    if check.verdict == "misfit" and check.close is not None:
        return "misfit, but close" if check.close else "misfit, far off"
    return "borderline fit" if check.borderline else check.verdict


def _choice(result: FitResult, misfit: bool) -> Iterator[Finding]:
    if len(result.models) == 1:
        return
    best, models = result.best, result.models
    chance, first = probability_text(result, best), result.ranked[0]
    rivals = [
        label
        for label in result.ranked
        if label != best and not models[label].rejected
        if _CLEARLY_AHEAD * models[label].probability > max(models[best].probability, WORTH_NAMING)
    ]
    if misfit:
        text = f"The nearest of the listed models is {best} ({chance}), and the check rejects it."
        yield Finding(None, f"{text} {result.comparison}")
    elif best != first and not result.converged:
        text = (
            f"So far the run favours {first} ({probability_text(result, first)}), which the check "
            f"rejects. The most probable model that it does not reject is {best} ({chance})."
        )
        yield Finding(None, text)
    elif best != first:
        text = (
            f"The fitted summaries cannot tell the models apart: they favour {first} "
            f"({probability_text(result, first)}), which the check rejects. The most probable "
            f"model that it does not reject is {best} ({chance}). Add more summaries to the fit."
        )
        yield Finding("summaries cannot tell the models apart", text)
    elif rivals:
        each = [f"{label} ({probability_text(result, label)})" for label in [best, *rivals]]
        text = f"No model is clearly ahead: {listed(each)} could each have made this network."
        yield Finding("no clear winner", f"{text} {result.comparison}")
    else:
        yield Finding(None, f"The most probable model is {best} ({chance}). {result.comparison}")


def _check(result: FitResult) -> Iterator[Finding]:
    check, best, several = result.fit_check, result.best, result.network.count > 1
    if result.models[best].fit_check is None:  # format 1 checked all the models as one
        best = best if len(result.models) == 1 else "the listed models"
    subject = "These networks are" if several else "This network is"
    failing = [own for own in check.departures if own.significant][:_MOST_DEPARTURES_SAID]
    where = ". ".join(departure_text(own, capital=True) for own in failing)
    names = [name for name, own in check.tests.items() if own.departs_at]
    if strangers := check.departing_networks:
        each = [f"{name}: {departure_text(own)}." for name, own in strangers.items()]
        text = f"Of {result.network.count} networks, these depart from the shared fit."
        rest = len(each) - _MOST_NETWORKS_SAID
        more = [f"So do {rest} more."] * (rest > 0)
        yield Finding("some networks depart", " ".join([text, *each[:_MOST_NETWORKS_SAID], *more]))
    if check.verdict == "misfit" and names:
        size = {
            True: " Every familiar statistic is within its tolerance, so the model is close.",
            False: " The estimates give the nearest match, not a mechanism.",
            None: "",
        }[check.close]
        where = where or f"It departs in {listed(names)}"
        text = f"{subject} unlike those of {best} (p = {check.p_value:.2g}). {where}.{size}"
        yield Finding(verdict_text(check), text)
    elif check.borderline and failing:
        text = f"{subject} unusual for {best}, though not enough to reject it. {where}."
        yield Finding("borderline fit", text)
    elif result.nearest_match:
        text = (
            f"No single test rejects {best}, but taken together the summaries are unusual for it. "
            "The estimates give the nearest match, and their intervals are too narrow."
        )
        yield Finding("borderline fit", text)
    elif result.models[result.best].not_adjusted_because == FAILS_WHEN_ADJUSTED:
        text = (
            f"Only {best}'s wider, unadjusted posterior passes the check. The adjusted one fails."
        )
        yield Finding("borderline fit", text)
    elif check.verdict == "inconclusive" and result.converged and not check.loose:
        text = (
            f"max_time stopped the fit check after {check.graphs:,} networks from {best}, too few "
            "to clear it. Raise sampler.max_time and run it again."
        )
        yield Finding("check cut short", text)
    elif not strangers:
        doubt = "" if check.verdict == "fits" else " The loose ε makes that inconclusive."
        text = (
            f"No misfit shows in {check.graphs:,} networks from {best}, in the fitted summaries "
            f"({', '.join(check.statistics)}) or in the other statistics that were checked."
        )
        yield Finding(None, text + doubt)


def _reach(result: FitResult) -> Iterator[Finding]:
    """What the network itself lets a fit say."""
    network = result.network
    nodes, edges = network.nodes, network.edges
    if network.left_out_nodes:
        text = (
            f"Only the largest component is fitted. That leaves out {network.left_out_nodes:,} of "
            f"{nodes + network.left_out_nodes:,} nodes and {network.left_out_edges:,} of "
            f"{edges + network.left_out_edges:,} edges."
        )
        yield Finding(
            "most of the network left out" if network.left_out_nodes > nodes else None, text
        )
    if result.fit_check.verdict == "misfit":
        return
    if nodes < _FEWEST_NODES or 2 * edges == nodes * (nodes - 1):
        why = f"has only {nodes} nodes" if nodes < _FEWEST_NODES else "links every pair"
        text = f"The network {why}, so almost any mechanism could have made it."
        yield Finding("too little to go on", text)
    elif result.uninformative:
        text = (
            "Much of the prior gives exactly the observed summaries, so they say next to nothing "
            "of this network. Add other summaries."
        )
        yield Finding("summaries say too little", text)


def _ending(result: FitResult) -> Finding:
    reason = result.stop_reason
    effort = (
        f"{counted(result.generations, 'generation')} and {result.simulations:,} "
        f"simulations, at ε = {result.epsilon:.3g}"
    )
    if result.fit_check.loose:
        text = (
            f"sampler.{reason} stopped the run after {effort}, while ε was still falling fast. "
            "So wide a posterior can hide a misfit. Lower that setting and run it again to go on."
        )
        return Finding(None if result.fit_check.verdict == "misfit" else "stopped early", text)
    if result.converged:
        why = _REASONS.get(reason, "it kept few enough of the simulations")
        return Finding(None, f"Converged after {effort}: {why}.")
    if reason == "not_settled":
        text = (
            f"The posterior was still changing after {effort}. Lower sampler.min_acceptance_rate "
            "and run it again to go on."
        )
    else:
        text = (
            f"{reason} cut the run short after {effort}, so the posterior is wider than it need "
            f"be. Raise sampler.{reason} and run it again to go on."
        )
    return Finding("not converged", text)


def _estimates(label: str, model: ModelResult) -> Iterator[Finding]:
    size, particles = model.effective_sample_size, model.particles
    if model.priors and size < max(_COLLAPSED_SHARE * particles, _FEW_PARTICLES):
        text = (
            f"The {particles:,} particles of {label} are worth {size:.0f} independent draws, "
            "too few to trust. Fit again, in a new folder, with more sampler.particles."
        )
        yield Finding("effective sample size collapsed", text)
    learned = {n: own.learned for n, own in model.parameters.items() if own.learned is not None}
    if unlearned := [name for name, share in learned.items() if share < _LITTLE_LEARNED]:
        text = f"The summaries say next to nothing of {label}'s {listed(unlearned)}: "
        text += "the posterior is about as wide as the prior."
        yield Finding("parameters not learned" if len(unlearned) == len(learned) else None, text)
    for rate, name in model.confounded:
        text = (
            f"This network cannot tell {rate} from {name}: a change in one makes up for a change "
            "in the other. A narrower prior on the rate would sharpen both."
        )
        yield Finding("rate not told apart", text)
    for name in model.separate_modes:
        yield Finding(
            None, f"{label}'s {name} has separate modes, so its mean says little. See its plot."
        )
    for name in model.against_prior:
        text = (
            f"The network puts {label}'s {name} far out in its prior's tail, and the prior holds "
            "the estimate back. Widen it, and fit again in a new folder."
        )
        yield Finding("at odds with the prior", text)
    for name, bound in model.pressed_against.items():
        text = f"{label}'s {name} is pressed against {bound:g}, its prior's edge. "
        yield Finding("at the prior's edge", text + "Widen it, and fit again in a new folder.")
