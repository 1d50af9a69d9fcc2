"""The look that all figures share. It is set on each axes, never in matplotlib's own settings."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, Locator, MaxNLocator, NullLocator

from abc_netid.errors import InputError

# Okabe and Ito's palette, whose colours stay apart for colour-blind readers.
BLUE, RED, GREEN = "#0072b2", "#d55e00", "#009e73"
PALETTE = (BLUE, "#e69f00", GREEN, "#cc79a7", "#56b4e9", RED, "#8c8c8c", "#000000")
MID, PALE = "#80b9d9", "#d4e7f2"  # the central 50% and 95%
INK, GREY = "#1c2024", "#858c94"
TRUTH: dict[str, Any] = {"color": RED, "linestyle": "--", "linewidth": 1.3, "label": "Truth"}

LONGEST_LABEL = 36


def axes(ax: Axes | None, size: tuple[float, float] = (5.0, 3.3)) -> Axes:
    """`ax`, or the axes of a new pyplot figure, which a notebook shows."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=size, layout="constrained").subplots()
    if not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes, not a {type(ax).__name__}")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def shortened(label: object, longest: int = LONGEST_LABEL) -> str:
    """One printable line. The middle goes, since labels often differ only at one end."""
    text = "".join(each if each.isprintable() else " " for each in str(label))
    head = (longest - 1) // 2
    return text if len(text) <= longest else f"{text[:head]}…{text[head + 1 - longest :]}"


def literal(label: object, longest: int = LONGEST_LABEL) -> str:
    """A user's text for matplotlib, which would take what lies between two $ for mathematics."""
    return shortened(label, longest).replace("$", r"\$")


def number_ticks(axis: Axis, *, log: bool = False, whole: bool = False, most: int = 5) -> None:
    """A few round numbers, written out with no offset or power to hunt for."""
    if log:
        axis.axes.set(**{f"{axis.axis_name}scale": "log"})  # type: ignore[attr-defined]
        axis.set_minor_locator(NullLocator())
    linear = MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1 if whole else 2)
    axis.set_major_locator(_LogLocator(linear, most) if log else linear)
    axis.set_major_formatter(FuncFormatter(lambda x, _: f"{x + 0:,.10g}".replace("-", "−")))


def legend(ax: Axes, handles: Sequence[Any] | None = None, **options: Any) -> None:
    ax.legend(handles=handles, frameon=False, fontsize="small", handlelength=1.5, **options)


class _LogLocator(Locator):
    """Powers of ten, with 2 and 5 between if there is room; even steps within a narrow range."""

    def __init__(self, linear: MaxNLocator, most: int):
        self._linear, self._most = linear, most

    def __call__(self) -> Sequence[float]:
        assert self.axis is not None
        low, high = sorted(self.axis.get_view_interval())
        if high < 5 * low:
            return [tick for tick in self._linear.tick_values(low, high) if tick > 0]
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        for steps in ((1, 2, 5), (1, 3), (1,)):
            ticks = [step * 10.0**power for power in powers for step in steps]
            ticks = [tick for tick in ticks if low * 0.999 <= tick <= high * 1.001]
            if len(ticks) <= self._most:
                break
        return ticks[:: math.ceil(len(ticks) / self._most)]

    def nonsingular(self, v0: float, v1: float) -> tuple[float, float]:
        if not 0 < v0 <= v1 < math.inf:
            return 0.1, 1.0
        return (v0 / 2, v1 * 2) if v0 == v1 else (v0, v1)
