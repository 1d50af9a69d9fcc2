"""I3D beside box counting and the fractal (correlation) dimension."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from abc_netid.i3d.estimator import estimate_dimension

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Three estimates of the dimension, each over the scales from `inner_radius` to `radius`.

    `box_counting` is minus the slope of ln `boxes` on the log of a box's side, and `fractal` is
    the slope of the log of `mean_count`, the mean size of a ball, on the log of its radius.
    """

    radius: Integers
    inner_radius: Integers
    i3d: Floats
    box_counting: Floats
    fractal: Floats
    boxes: Integers
    mean_count: Floats
    size: Mapping[str, int]

    @classmethod
    def from_counts(
        cls,
        totals: Integers,
        boxes: Integers,
        inner: Integers,
        outer: Integers,
        centre: bool,
        size: Mapping[str, int],
    ) -> Comparison:
        """`totals` is indexed by radius, and `boxes` by side. `size` starts with the centres."""

        def slope(values: Integers) -> Floats:
            with np.errstate(divide="ignore", invalid="ignore"):
                found = np.log(values[outer] / values[inner]) / np.log(outer / inner)
            return np.where((inner > 0) & (values[inner] > 0), found, np.nan)

        i3d = estimate_dimension(totals[inner], totals[outer], inner, outer, centre)
        mean_count = totals[outer] / next(iter(size.values()))
        falling = 0.0 - slope(boxes)
        return cls(outer, inner, i3d, falling, slope(totals), boxes[outer], mean_count, size)

    def to_frame(self) -> pandas.DataFrame:
        """A row for each radius."""
        import pandas

        return pandas.DataFrame(self._columns())

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON, which has null for NaN."""
        columns = {
            name: [None if math.isnan(value) else value for value in column.tolist()]
            for name, column in self._columns().items()
        }
        return {**self.size, **columns}

    def to_text(self) -> str:
        rows = zip(self.radius, self.i3d, self.box_counting, self.fractal, strict=True)
        lines = ["{:6d} {:9.4f} {:13.4f} {:9.4f}".format(*row) for row in rows]
        return "\n".join(["radius       I3D  box counting   fractal", *lines])

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the three estimates against the radius."""
        from abc_netid.report.dimension_plots import plot_comparison

        return plot_comparison(self, ax)

    def _columns(self) -> dict[str, NDArray]:
        names = ("radius", "i3d", "box_counting", "fractal", "boxes", "mean_count")
        return {name: getattr(self, name) for name in names}

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return f"Comparison(R = {self.radius[0]} to {self.radius[-1]})"
