"""A run's numbers as tables, for its page and for a notebook."""

from abc_netid.report.check_plots import bands, checked, gaps
from abc_netid.report.page import Block, Page, Section, Table
from abc_netid.store.answer import (
    Results,
    findings,
    headline,
    posterior_text,
    probability_text,
    ranked,
)
from abc_netid.store.run import Run
from abc_netid.store.table import number_text

_ESTIMATES = {"mean": "Mean", "sd": "SD", "q025": "2.5%", "median": "Median", "q975": "97.5%"}


def notebook_page(run: Run) -> Page:
    results = run.results
    blocks: list[Block] = [models_table(results)] if len(run.models) > 1 else []
    for label in ranked(results):
        if results["models"][label]["parameters"]:
            about = f"{label}: {posterior_text(results, label)}."
            blocks += [about, estimates_table(results, label)]
    return Page("", headline(results), findings(results), [Section("", blocks)])


def models_table(results: Results) -> Table:
    rows = [
        [label, probability_text(results, label), f"{results['models'][label]['particles']:,}"]
        for label in ranked(results)
    ]
    return Table(["Model", "Probability", "Particles"], rows)


def estimates_table(results: Results, label: str) -> Table:
    model = results["models"][label]
    parameters = model["parameters"]
    known = any("truth" in own for own in parameters.values())
    columns = _ESTIMATES | ({"truth": "Truth"} if known else {})
    priors = {
        column: _prior_text(prior["prior"])
        for prior in model["priors"].values()
        for column in prior["columns"]
    }
    rows = [
        [name, priors.get(name, "derived")]
        + [number_text(own.get(key), own["sd"]) for key in columns]
        for name, own in parameters.items()
    ]
    return Table(["Parameter", "Prior", *columns.values()], rows, words=2)


def check_table(run: Run) -> Table:
    """Each summary's own test, and its entry that lies furthest from the simulated ones."""
    rows = []
    for summary, own in checked(run.results).items():
        worst = max(gaps(run, summary), key=lambda gap: abs(gap.size))
        predictive = run.predictive[summary]
        low, *_, high = bands(predictive.simulated)[:, worst.entry]
        rows.append(
            [
                summary,
                "yes" if summary in run.results["fit_check"]["statistics"] else "no",
                worst.name,
                f"{predictive.observed[worst.entry]:.4g}",
                f"{low:.4g} to {high:.4g}",
                f"{worst.size:+.1f}",
                f"{own['p_value']:.2g}",
            ]
        )
    header = ["Summary", "Fitted", "Furthest entry", "Observed", "Simulated, 95%", "Gap", "p"]
    return Table(header, rows, words=3)


def generations_table(run: Run) -> Table:
    formats = {
        "epsilon": ("ε", ".3g"),
        "simulations": ("Simulations", ",.0f"),
        "acceptance_rate": ("Accepted", ".1%"),
        "effective_sample_size": ("Effective size", ",.0f"),
        "seconds": ("Seconds", ",.1f"),
    }
    rows = [
        [t, *(format(row[key], form) for key, (_, form) in formats.items())]
        for t, row in run.generations.to_dict("index").items()
    ]
    return Table(["Generation", *(title for title, _ in formats.values())], rows, words=0)


def _prior_text(spec: dict) -> str:
    ((kind, numbers),) = spec.items()
    listed = numbers if isinstance(numbers, list) else [numbers]
    return f"{kind}({', '.join(f'{number:.6g}' for number in listed)})"
