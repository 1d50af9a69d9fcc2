"""A calibration's `report.html`."""

from abc_netid.report.calibration_plots import CalibrationPlots
from abc_netid.report.page import Block, Page, Section, Table, setup_section
from abc_netid.report.panel import FULL, Panel, drawing, label_room
from abc_netid.report.style import widest
from abc_netid.store.answer import Finding
from abc_netid.store.calibration import Calibration

_COLUMNS = {
    "truths": ("Networks", ","),
    "coverage_50": ("In 50%", ".1%"),
    "coverage_95": ("In 95%", ".1%"),
    "width_95": ("95% width", ".3g"),
    "bias": ("Bias", ".2g"),
    "rmse": ("RMSE", ".3g"),
    "prior_sd": ("Prior SD", ".3g"),
    "adjusted": ("Adjusted", ".0%"),
}
_KEY = (
    "Left: the truth's rank in each posterior, flat if the method is right, a U if it is too sure "
    "and a hump if it is too cautious. Middle: coverage at every level. Grey spans 99% of what "
    "chance gives. Right: each posterior's mean and 95% interval, orange where it misses."
)


def calibration_page(calibration: Calibration) -> Page:
    results, plot = calibration.results, CalibrationPlots(calibration)
    sections = []
    if results["parameters"]:
        sections.append(Section("Coverage and error", [_coverage_table(calibration), _KEY]))
    for model in dict.fromkeys(own["model"] for own in results["parameters"]):
        panels = [
            Panel(f"{model} {name} {call.__name__}", drawing(call, name, model=model))
            for name in (own["parameter"] for own in results["parameters"] if own["model"] == model)
            for call in (plot.ranks, plot.coverage, plot.errors)
        ]
        sections.append(Section(model, [panels]))
    if labels := results["confusion"]:
        room = label_room(widest(labels))
        panel = Panel(
            "Confusion matrix",
            drawing(plot.confusion),
            "How often each model was the most probable. Shading is by share of the row.",
            width=min(room + 0.5 + 0.8 * len(labels), FULL),
            height=room / 2 + 0.5 + 0.45 * len(labels),
            left=room + 0.3,
            bottom=room / 2 + 0.4,
        )
        sections.append(Section("Model choice", [[panel]]))
    return _page(calibration, [*sections, setup_section(calibration.path, results)])


def notebook_page(calibration: Calibration) -> Page:
    blocks: list[Block] = [_coverage_table(calibration)] * bool(calibration.results["parameters"])
    if counts := calibration.results["confusion"]:
        rows = [[true, *row.values()] for true, row in counts.items()]
        blocks.append(Table(["True \\ named", *counts], rows))
    return _page(calibration, [Section("", blocks)])


def _page(calibration: Calibration, sections: list[Section]) -> Page:
    results, (first, *others) = calibration.results, calibration.sentences
    alarm = "intervals too narrow" if any(p["undercovers"] for p in results["parameters"]) else None
    calm = "no undercoverage found" if results["parameters"] else "model choice only"
    findings = [Finding(alarm, first), *(Finding(None, sentence) for sentence in others)]
    title = (
        f"Calibration on {results['truths']:,} networks of {results['network']['nodes']:,} nodes"
    )
    return Page(title, (alarm or calm).upper(), findings, sections)


def _coverage_table(calibration: Calibration) -> Table:
    rows = [
        [own["model"], own["parameter"]]
        + [format(own[key], form) for key, (_, form) in _COLUMNS.items()]
        for own in calibration.results["parameters"]
    ]
    return Table(["Model", "Parameter", *(title for title, _ in _COLUMNS.values())], rows, words=2)
