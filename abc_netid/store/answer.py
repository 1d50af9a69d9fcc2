"""A run's results in words, for the terminal, the page and a notebook alike."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from abc_netid.notes import counted

Results = dict[str, Any]  # summary.json
ESTIMATES = ["mean", "sd", "median", "q025", "q975"]  # of each parameter

_COLLAPSED_SHARE = 0.1
_FEW_PARTICLES = 30
_WORTH_A_WARNING = 0.05  # a model less probable than this is not the answer, whatever ails it

_REASONS = {
    "min_epsilon": "ε reached min_epsilon",
    "min_acceptance_rate": "at the next ε, acceptance fell below min_acceptance_rate",
    "epsilon_stalled": "ε stopped falling",
}


@dataclass(frozen=True)
class Finding:
    alarm: str | None  # two or three words, if this is a reason for distrust
    text: str


def findings(results: Results) -> list[Finding]:
    """What a user must know, the reasons for distrust first."""
    found = [*_check(results), _ending(results), *_sample_faults(results)]
    if results["tuning"]:
        text = (
            "This model sees the observed signature, so these are good settings, not a mechanism."
        )
        found.append(Finding("tuning, not inference", text))
    if len(results["models"]) > 1:
        found.insert(0, _winner(results))
    return sorted(found, key=lambda finding: finding.alarm is None)


def headline(results: Results) -> str:
    alarms = dict.fromkeys(finding.alarm for finding in findings(results) if finding.alarm)
    return "; ".join(alarms).upper() if alarms else "FITS"


def ranked(results: Results) -> list[str]:
    """The models' labels, the most probable first."""
    return sorted(results["models"], key=lambda label: -results["models"][label]["probability"])


def probability_text(results: Results, label: str) -> str:
    """With its Monte Carlo error; a bound for a model that died out, and for a lone survivor."""
    models = results["models"]
    own = models[label]
    if own["probability_bound"] is not None:
        return f"< {own['probability_bound']:.2g}"
    bounds = [model["probability_bound"] for model in models.values() if model is not own]
    if not bounds:
        return "1"
    if None not in bounds:
        return f"> {1 - max(bounds):.3f}"
    if own["probability"] < 0.001:
        return f"{own['probability']:.1g} ± {own['probability_error']:.1g}"
    return f"{own['probability']:.3f} ± {max(own['probability_error'], 0.001):.3f}"


def posterior_text(results: Results, label: str) -> str:
    """Which posterior is shown."""
    model = results["models"][label]
    return (
        "regression-adjusted"
        if model["adjusted"]
        else f"unadjusted: {model['not_adjusted_because']}"
    )


def radii_text(radii: list[int]) -> str:
    """[2, 3, 4, 7] is "2–4, 7"."""
    runs = ([r for _, r in run] for _, run in groupby(enumerate(radii), lambda x: x[1] - x[0]))
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs)


def _departures(check: Results, radii: list[int]) -> str:
    names = [name for name, own in check["statistics"].items() if own["departs_at"]]
    return ", ".join(
        f"signature at R = {radii_text(radii)}" if n == "signature" else n for n in names
    )


def _check(results: Results) -> list[Finding]:
    check, several = results["fit_check"], len(results["models"]) > 1
    subject = "the listed models" if several else next(iter(results["models"]))
    found = []
    for own, kind in ((check, "fitted"), (check["other"], "other")):
        if own is None:
            continue
        p, names = f"p = {own['p_value']:.2g}", ", ".join(own["statistics"])
        if own["verdict"] == "misfit":
            where = _departures(own, check["radii"])
            if kind == "fitted":
                text = (
                    f"This network is unlike those of {subject} ({p}): it departs in {where}. "
                    "The estimates give the least bad match, not a mechanism."
                )
                found.append(Finding("misfit", text))
            else:
                text = f"Statistics that the fit did not use reject it ({p}): {where}."
                alarm = "misfit" if check["verdict"] == "misfit" else "misfit on other statistics"
                found.append(Finding(alarm, text))
        else:
            which = names if kind == "fitted" else f"statistics that the fit did not use ({names})"
            doubt = "" if own["verdict"] == "fits" else ", but the loose ε makes that inconclusive"
            found.append(Finding(None, f"No misfit shows in {which}: {p}{doubt}."))
    return found


def _ending(results: Results) -> Finding:
    reason, generations = results["stop_reason"], results["generations"]
    effort = (
        f"{counted(generations, 'generation')} and {results['simulations']:,} "
        f"simulations, at ε = {results['epsilon']:.3g}"
    )
    if results["converged"]:
        why = _REASONS.get(reason, "it kept few enough of the simulations")
        return Finding(None, f"Converged after {effort}: {why}.")
    text = (
        f"{reason} cut the run short after {effort}, so the posterior is wider than it need be. "
        f"Raise sampler.{reason} and run it again to go on."
    )
    return Finding("not converged", text)


def _sample_faults(results: Results) -> list[Finding]:
    found = []
    for label, model in results["models"].items():
        if model["probability"] < _WORTH_A_WARNING:
            continue
        size, particles = model["effective_sample_size"], model["particles"]
        if model["priors"] and size < max(_COLLAPSED_SHARE * particles, _FEW_PARTICLES):
            text = (
                f"The {particles:,} particles of {label} are worth {size:.0f} independent draws, "
                "too few to trust. Fit again, in a new folder, with more sampler.particles."
            )
            found.append(Finding("effective sample size collapsed", text))
        for name in model["separate_modes"]:
            text = f"{label}'s {name} has separate modes, so its mean says little. See its plot."
            found.append(Finding(None, text))
        for name, bound in model["pressed_against"].items():
            text = f"{label}'s {name} is pressed against {bound:g}, its prior's edge. "
            text += "Widen it, and fit again in a new folder."
            found.append(Finding("at the prior's edge", text))
    return found


def _winner(results: Results) -> Finding:
    label = ranked(results)[0]
    best = "least bad" if results["fit_check"]["verdict"] == "misfit" else "most probable"
    probability = probability_text(results, label)
    return Finding(None, f"The {best} model is {label} ({probability}). {results['comparison']}")
