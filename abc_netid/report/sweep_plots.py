"""Figures over a sweep's grid. A key's values stand at even steps, in the grid's order."""

import re
from collections.abc import Sequence
from pathlib import PurePath

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes

from abc_netid.report.style import BLUE, GREY, PALETTE, RED, legend, literal, number_ticks

_MOST_TICKS = 8
_MOST_NAMES = 24
_MOST_CURVES_NAMED = 10
_LONGEST_TICK = 18


def value_label(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 1000 else f"{value:.0f}"
    text = str(value)
    return PurePath(text).name if "/" in text and "{" not in text else text


def tick_letters(values: pd.Series) -> int:
    """The length of the longest label, if labels must be slanted to fit; otherwise 0."""
    lengths = [len(literal(value_label(value), _LONGEST_TICK)) for value in values.unique()]
    level = max(lengths) * min(len(lengths), _MOST_TICKS) <= 50 and max(lengths) < 12
    return 0 if level or len(lengths) == 1 else max(lengths)


def _places(ax: Axes, values: pd.Series) -> np.ndarray:
    """Label the x axis with a key's values, and give each row's place on it."""
    places, distinct = pd.factorize(values, use_na_sentinel=False)
    slanted = tick_letters(values) > 0
    ticks = range(0, len(distinct), -(-len(distinct) // (_MOST_NAMES if slanted else _MOST_TICKS)))
    labels = [literal(value_label(distinct[tick]), _LONGEST_TICK) for tick in ticks]
    slant: dict = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    ax.set_xticks(ticks, labels, **slant)
    ax.set(xlabel=literal(values.name), xlim=(-0.5, len(distinct) - 0.5))
    ax.spines[["top", "right"]].set_visible(False)
    return places


def plot_estimates(ax: Axes, rows: pd.DataFrame, key: str) -> None:
    """One parameter's median and 95% interval in each cell; cells with one value side by side."""
    places = _places(ax, rows[key])
    alike = rows.groupby(places)["cell"]
    x = places + 0.7 * ((alike.cumcount() + 0.5) / alike.transform("size") - 0.5).to_numpy()
    misfit = (rows["verdict"] == "misfit").to_numpy()
    small = len(rows) > 60
    for chosen, colour, label in ((~misfit, BLUE, None), (misfit, GREY, "Misfit")):
        if chosen.any():
            own = rows[chosen]
            ax.vlines(x[chosen], own["q025"], own["q975"], colour, linewidth=0.5 if small else 1.2)
            ax.plot(
                x[chosen], own["median"], "o", color=colour, ms=1.5 if small else 3, label=label
            )
    truth = pd.to_numeric(rows["truth"], errors="coerce")
    if truth.notna().any():
        ax.plot(x, truth, "_", color=RED, ms=8, markeredgewidth=1.3, label="Truth")
    low, high = min(rows["q025"].min(), truth.min()), rows["q975"].max()
    number_ticks(ax.yaxis, log=bool(low > 0 and high > 50 * low))
    ax.set_ylabel(literal(rows["parameter"].iloc[0]))
    if ax.get_legend_handles_labels()[0]:
        legend(ax, ncols=2, loc="lower right", bbox_to_anchor=(1, 0.97))


def plot_probabilities(ax: Axes, rows: pd.DataFrame, key: str) -> None:
    """Each model's probability, averaged over the cells that share a value."""
    rows = rows.assign(place=_places(ax, rows[key]))
    totals = rows.pivot_table("probability", "place", "model", "sum", fill_value=0, sort=False)
    shares, base = totals.div(totals.sum(axis=1), axis=0), 0
    for number, (label, share) in enumerate(shares.items()):
        colour = PALETTE[number % len(PALETTE)]
        ax.bar(share.index, share, bottom=base, color=colour, label=f" {literal(label, 24)}")
        base = base + share
    ax.set(ylabel="Model probability", ylim=(0, 1))
    legend(ax, loc="upper left", bbox_to_anchor=(1, 1))


def plot_curves(ax: Axes, rows: pd.DataFrame, key: str) -> None:
    """A vector summary: for each value of `key`, its mean with a band of one SD each way."""
    entries = sorted(rows["entry"].unique(), key=_natural)
    place = {entry: number for number, entry in enumerate(entries, 1)}
    curves = list(rows.groupby(key, sort=False, dropna=False))
    colours = colormaps["viridis"](np.linspace(0, 0.9, len(curves)))
    named = set(np.linspace(0, len(curves) - 1, _MOST_CURVES_NAMED).round().tolist())
    for number, ((value, own), colour) in enumerate(zip(curves, colours, strict=True)):
        own = own.assign(x=own["entry"].map(place)).sort_values("x")
        label = f" {literal(value_label(value), 12)}" if number in named else None
        _band(ax, own["x"], own, color=colour, label=label)
    number_ticks(ax.xaxis, whole=True)
    number_ticks(ax.yaxis)
    if (summary := rows["summary"].iloc[0]) == "signature":
        ax.set(xlabel="Radius R", ylabel="Intrinsic dimension d")
    else:
        ax.set(xlabel="Entry", ylabel=literal(summary))
    ax.spines[["top", "right"]].set_visible(False)
    legend(ax, loc="upper left", bbox_to_anchor=(1, 1), title=literal(key.rpartition(".")[2], 14))


def plot_trend(ax: Axes, rows: pd.DataFrame, key: str, others: Sequence[str]) -> None:
    """One number against `key`, with a line for each choice of the other keys."""
    rows = rows.assign(x=_places(ax, rows[key]))
    lines = list(rows.groupby(list(others), sort=False, dropna=False)) if others else [((), rows)]
    for number, (values, own) in enumerate(lines):
        label = f" {literal(choice_text(others, values), 24)}"
        _band(ax, own["x"], own, color=PALETTE[number % len(PALETTE)], marker=".", label=label)
    number_ticks(ax.yaxis)
    entry, summary = rows["entry"].iloc[0], rows["summary"].iloc[0]
    ax.set_ylabel(literal(entry.replace("entry", summary)))
    if 1 < len(lines) <= len(PALETTE):
        legend(ax, loc="best")


def choice_text(keys: Sequence[str], values: Sequence[object]) -> str:
    pairs = zip(keys, values, strict=True)
    return ", ".join(f"{key.rpartition('.')[2]} = {value_label(value)}" for key, value in pairs)


def _band(ax: Axes, x: pd.Series, rows: pd.DataFrame, **style: object) -> None:
    mean, sd = rows["mean"], rows["sd"]
    (line,) = ax.plot(x, mean, linewidth=1.3, **style)  # type: ignore[arg-type]
    ax.fill_between(x, mean - sd, mean + sd, color=line.get_color(), alpha=0.25, linewidth=0)


def _natural(text: str) -> list[object]:
    """Sorts R = 2 before R = 10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", text))]
