"""A run's `report.html`: the answer, then the evidence for it."""

from functools import partial

import numpy as np

from abc_netid.report import run_tables
from abc_netid.report.check_plots import LONGEST_ENTRY, largest_gaps
from abc_netid.report.page import Block, Page, Section, setup_section
from abc_netid.report.panel import FULL, HALF, Panel, drawing, label_room
from abc_netid.report.run_plots import RunPlots
from abc_netid.report.sampler_plots import PROGRESS
from abc_netid.report.style import widest
from abc_netid.store.answer import findings, headline, posterior_text, probability_text, ranked
from abc_netid.store.run import Run

_LEAST_PROBABILITY_DRAWN = 0.01
_LEAST_PARTICLES_DRAWN = 10
_MOST_PAIRED = 6


def run_page(run: Run, legends: bool = False) -> Page:
    """Captions explain the small figures; `legends` is for figures that will stand alone."""
    results, several = run.results, len(run.models) > 1
    living = [label for label in ranked(results) if results["models"][label]["particles"]]
    plot = RunPlots(run, legends)
    sections = [
        _check(run, plot),
        *([_models(run, plot)] if several else []),
        *(_posterior(run, plot, label) for label in living),
        _sampler(run, plot),
        setup_section(run.path, results),
    ]
    return Page(_title(run), headline(results), findings(results), sections)


def _title(run: Run) -> str:
    network = run.results["network"]
    origin, models = network["origin"], run.models
    made = f"a network made by {origin['model']}" if "model" in origin else "a network"
    name = origin.get("file") or origin.get("builtin") or made
    size = f"{network['nodes']:,} nodes, {network['edges']:,} edges"
    return f"Fit of {models[0] if len(models) == 1 else f'{len(models)} models'} to {name} ({size})"


def _check(run: Run, plot: RunPlots) -> Section:
    check = run.results["fit_check"]
    wide = partial(Panel, width=HALF, height=2.7)
    unused = "" if "signature" in check["statistics"] else " The fit did not use it."
    panels = [
        wide(
            "Signature",
            drawing(run.plot.signature),
            f"The observed signature over those of {check['graphs']} networks from the "
            f"unadjusted posterior.{unused}",
        ),
        wide(
            "Gaps of the signature",
            drawing(plot.gaps),
            "Observed minus the simulated median. Grey spans 2 SDs; an orange gap would make a "
            "misfit by itself.",
        ),
    ]
    panels += [
        wide(
            f"Summary {name}", drawing(plot.predictive, name), f"{name}, drawn like the signature."
        )
        for name in check["statistics"]
        if name != "signature"
    ]
    if rows := largest_gaps(run):
        left = label_room(widest((gap.name for gap in rows), LONGEST_ENTRY))
        size = {"width": left + HALF, "height": 0.6 + 0.18 * len(rows), "left": left}
        caption = "The largest gaps of the other summaries."
        panels.append(
            Panel("Gaps of the other summaries", drawing(plot.statistics), caption, **size)
        )
    key = "Each summary tested alone; the verdict at the top tests them together."
    return Section("Fit check", [panels, key, run_tables.check_table(run)])


def _models(run: Run, plot: RunPlots) -> Section:
    left = label_room(widest(run.models))
    height = max(0.6 + 0.3 * len(run.models), 2.0)
    dead = not all(model["particles"] for model in run.results["models"].values())
    bounds = " A model that lost all its particles has a 95% upper bound." if dead else ""
    panels = [
        Panel(
            "Model probabilities",
            drawing(plot.probabilities),
            f"Among the listed models only, with Monte Carlo errors.{bounds}",
            width=max(FULL - 3.6, left + 3),
            height=height,
            left=left,
            right=1.0,
        ),
        Panel(
            "Model probabilities by generation",
            drawing(plot.model_generations),
            "By generation, in the same colours.",
            width=3.5,
            height=height,
        ),
    ]
    return Section("Models", [panels, run_tables.models_table(run.results)])


def _posterior(run: Run, plot: RunPlots, label: str) -> Section:
    results, free = run.results, run.free_parameters(label)
    model = results["models"][label]
    about = f"Probability {probability_text(results, label)}. " if len(run.models) > 1 else ""
    if not free:
        return Section(label, [f"{about}It has no free parameter."])
    about += (
        f"Its {model['particles']:,} particles are worth {model['effective_sample_size']:,.0f} "
        f"independent draws. The posterior is {posterior_text(results, label)}."
    )
    blocks: list[Block] = [about, run_tables.estimates_table(results, label)]
    enough = model["particles"] >= _LEAST_PARTICLES_DRAWN
    if not enough or model["probability"] < _LEAST_PROBABILITY_DRAWN:
        return Section(label, blocks)

    known = any("truth" in own for own in model["parameters"].values())
    truth = " Orange marks the truth." if known else ""
    varying = [name for name, own in model["parameters"].items() if name in free or own["sd"] > 0]
    sized = partial(Panel, width=HALF, height=2.4) if len(varying) == 1 else Panel
    marginals = [
        sized(f"{label} {name} marginal", drawing(plot.marginal, name, model=label))
        for name in varying
    ]
    generations = [
        sized(f"{label} {name} by generation", drawing(plot.generations, name, model=label))
        for name in free
    ]
    key = "The posterior (blue) and the prior (grey)"
    narrowing = "the median and the central 50% and 95%"
    pairs = [_pairs(run, plot, label)] if len(free) > 1 else []
    if len(marginals) + len(generations) <= 3:
        text = f"{key}, then {narrowing} by generation.{truth}"
        return Section(label, [*blocks, text, marginals + generations, pairs])
    blocks += [f"{key}.{truth}", marginals + pairs, f"By generation: {narrowing}.", generations]
    return Section(label, blocks)


def _pairs(run: Run, plot: RunPlots, label: str) -> Panel:
    names, caption = run.free_parameters(label), "Draws from the joint posterior."
    if len(names) > _MOST_PAIRED:
        ties = run.posterior(label)[names].corr().abs().fillna(0) - np.eye(len(names))
        kept = ties.max().nlargest(_MOST_PAIRED).index
        names = [name for name in names if name in kept]
        caption = f"Draws from the joint posterior of the {len(names)} most correlated parameters."
    cells = len(names) - 1
    size = {"width": 0.9 + 1.65 * cells, "height": 0.55 + 1.4 * cells} if cells > 1 else {}
    return Panel(f"{label} pairs", drawing(plot.pairs, names, model=label), caption, **size)


def _sampler(run: Run, plot: RunPlots) -> Section:
    panels = [
        Panel(
            quantity.replace("_", " "),
            drawing(plot.progress, quantity),
            f"Dotted: {setting}." if run.config["sampler"].get(setting) else "",
        )
        for quantity, (_, setting) in PROGRESS.items()
        if run.results["generations"] > 1
    ]
    rest = run.results["simulations"] - run.generations["simulations"].sum()
    given_up = f"Another {rest:,} simulations went to no finished generation." if rest > 0 else ""
    return Section("Sampler", [panels, run_tables.generations_table(run), given_up])
