"""The observed network beside the networks that the posterior makes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from abc_netid.priors import Array
from abc_netid.report import style
from abc_netid.report.style import BLUE, GREY, INK, MID, PALE, RED, literal, number_ticks
from abc_netid.store.answer import Results
from abc_netid.store.run import Predictive, Run

LONGEST_ENTRY = 52

_MOST_DOTS = 100
_MOST_NAMED_ENTRIES = 3
_MOST_ROWS_EACH = 6
_GAP = "Observed − median, in predictive SDs"


@dataclass(frozen=True)
class Gap:
    """How far one entry of a summary lies from the simulated ones, in their SDs."""

    summary: str
    entry: int
    name: str
    size: float
    departs: bool


def checked(results: Results) -> dict[str, dict[str, Any]]:
    """Each summary's part in the fit check, the fitted ones first."""
    check = results["fit_check"]
    return check["statistics"] | (check["other"]["statistics"] if check["other"] else {})


def gaps(run: Run, summary: str) -> list[Gap]:
    own, entries = checked(run.results)[summary], run.predictive[summary].entries
    # A plug-in's entries have only numbers for names.
    names = [f"{summary}, {name}" if name.startswith("entry ") else name for name in entries]
    if names == [f"{summary}, entry 1"]:
        names = [summary]
    departing = set(own["departs_at"])
    return [Gap(summary, i, names[i], gap, i in departing) for i, gap in enumerate(own["gaps"])]


def largest_gaps(run: Run) -> list[Gap]:
    """A few entries of each summary but the signature, in their own order."""
    rows = []
    for summary in checked(run.results):
        if summary != "signature":
            largest = sorted(gaps(run, summary), key=lambda gap: -abs(gap.size))[:_MOST_ROWS_EACH]
            rows += sorted(largest, key=lambda gap: gap.entry)
    return rows


def bands(simulated: Array) -> Array:
    """The 2.5, 25, 50, 75 and 97.5% points of each column, over the graphs that the check used."""
    finite = simulated[np.isfinite(simulated).all(axis=1)]
    if not len(finite):
        return np.full((5, simulated.shape[1]), np.nan)
    return np.quantile(finite, style.BAND_SHARES, axis=0, method="inverted_cdf")


def draw_predictive(
    ax: Axes, summary: str, predictive: Predictive, rows: np.ndarray, departs: list[int]
) -> None:
    observed, quantiles = predictive.observed, bands(predictive.simulated[rows])
    x = np.arange(1, len(observed) + 1)
    many = len(x) > _MOST_DOTS
    curve = many or (summary == "signature" and len(x) > 1)
    if curve:
        for outer, colour, share in ((0, PALE, 95), (1, MID, 50)):
            outline = [*x, *x[::-1]], [*quantiles[outer], *quantiles[4 - outer][::-1]]
            ax.fill(*outline, color=colour, linewidth=0, label=f"Simulated, {share}%")
        ax.plot(x, quantiles[2], color=BLUE, linewidth=1)
    else:
        style.intervals(ax, x, quantiles, "Simulated, ")
    dots: dict[str, Any] = {"marker": "" if many else "o", "linestyle": "-" if curve else ""}
    ax.plot(x, observed, color=INK, markersize=3.5, linewidth=1.2, label="Observed", **dots)
    if departs:
        ax.plot(x[departs], observed[departs], "D", color=RED, markersize=4.5, label="Departs")
    number_ticks(ax.yaxis, most=7)
    ax.set_ylabel("Intrinsic dimension d" if summary == "signature" else literal(summary))
    _entry_axis(ax, summary, predictive.entries)


def draw_gaps(ax: Axes, summary: str, own: list[Gap], entries: list[str]) -> None:
    _gap_bars(ax, np.arange(1, len(own) + 1), own, horizontal=False)
    ax.set_ylabel("Gap, in predictive SDs")
    _entry_axis(ax, summary, entries)


def draw_statistics(ax: Axes, rows: list[Gap]) -> None:
    _gap_bars(ax, np.arange(len(rows)), rows, horizontal=True)
    style.row_labels(ax, [literal(gap.name, LONGEST_ENTRY) for gap in rows])
    ax.set_xlabel(_GAP)


def _gap_bars(ax: Axes, places: np.ndarray, own: list[Gap], horizontal: bool) -> None:
    sizes = np.array([gap.size for gap in own])
    colours = [RED if gap.departs else BLUE for gap in own]
    (ax.axvspan if horizontal else ax.axhspan)(-2, 2, color="#eef0f2", linewidth=0, zorder=0)
    (ax.axvline if horizontal else ax.axhline)(0, color=GREY, linewidth=0.8)
    style.bars(ax, places, 0, sizes, 0.7, horizontal=horizontal, color=colours)
    limits = min(-3, 1.08 * sizes.min()), max(3, 1.08 * sizes.max())
    (ax.set_xlim if horizontal else ax.set_ylim)(limits)
    number_ticks(ax.xaxis if horizontal else ax.yaxis, most=6)


def _entry_axis(ax: Axes, summary: str, entries: list[str]) -> None:
    ax.set_xlim((0.4, len(entries) + 0.6) if len(entries) > 1 else (0.02, 1.98))
    if summary == "signature" or len(entries) > _MOST_NAMED_ENTRIES:
        number_ticks(ax.xaxis, whole=True, most=8)
        ax.set_xlabel("Radius R" if summary == "signature" else "Entry")
    elif len(entries) > 1:
        ax.set_xticks(range(1, len(entries) + 1), [literal(entry, 24) for entry in entries])
    else:
        ax.xaxis.set_major_locator(NullLocator())
