"""V(R, d): the sites of the d-dimensional integer lattice within L1 distance R of one of them.

For real d,

    V(0) = 1,    R V(R) = (2d + 1) V(R - 1) + (R - 1) V(R - 2).

Every term is positive, so no digits cancel, as they do in the series of binomial coefficients.
Without the centre the volume is V - 1 = d U, and U follows the same rule from U(0) = 0 with 2
added on the right. The factor d drops out of a ratio, which therefore has a value at d = 0 too.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from abc_netid.compiled import inlined, kernel

_HUGE = 2.0**500


@inlined
def growth(dimension: float, inner: int, outer: int, centre: bool) -> tuple[float, float, float]:
    """ln(V(outer) / V(inner)), and its first two derivatives in the dimension.

    The three recurrences run side by side, and no step waits for a division.
    """
    x = 2.0 * dimension + 1.0
    volume, constant = (1.0, 0.0) if centre else (0.0, 2.0)
    slope = bend = last_volume = last_slope = last_bend = 0.0
    inner_volume, inner_slope, inner_bend = volume, 0.0, 0.0
    rescaled = 0.0
    for radius in range(1, outer + 1):
        share = 1.0 / radius
        near, far = x * share, 1.0 - share
        bend, last_bend = near * bend + (far * last_bend + 4.0 * share * slope), bend
        slope, last_slope = near * slope + (far * last_slope + 2.0 * share * volume), slope
        volume, last_volume = near * volume + (far * last_volume + share * constant), volume
        if volume > _HUGE:
            volume, slope, bend = volume / _HUGE, slope / _HUGE, bend / _HUGE
            last_volume, last_slope = last_volume / _HUGE, last_slope / _HUGE
            last_bend, constant = last_bend / _HUGE, constant / _HUGE
            rescaled += math.log(_HUGE)
        if radius == inner:
            inner_volume, inner_slope, inner_bend, rescaled = volume, slope, bend, 0.0
    rate, inner_rate = slope / volume, inner_slope / inner_volume
    return (
        math.log(volume / inner_volume) + rescaled,
        rate - inner_rate,
        (bend / volume - rate * rate) - (inner_bend / inner_volume - inner_rate * inner_rate),
    )


@kernel
def _volume_ratios(dimension: NDArray, inner: NDArray, outer: NDArray, centre: bool) -> NDArray:
    ratios = np.empty(len(dimension))
    for i in range(len(dimension)):
        ratios[i] = math.exp(-growth(dimension[i], int(inner[i]), int(outer[i]), centre)[0])
    return ratios


def elementwise(loop: Callable[..., NDArray], *arrays: ArrayLike, centre: bool) -> Any:
    """Broadcast the arguments of a kernel that takes flat arrays. Numbers alone give a number."""
    columns = np.array(np.broadcast_arrays(*arrays), np.float64)
    flat = columns.reshape(len(columns), columns[0].size)
    return loop(*flat, bool(centre)).reshape(columns.shape[1:])[()]


def volume_ratio(
    dimension: ArrayLike, inner: ArrayLike, outer: ArrayLike, centre: bool = True
) -> Any:
    """p(d) = V(inner) / V(outer), or with `centre=False` the same for V - 1. Broadcasts."""
    return elementwise(_volume_ratios, dimension, inner, outer, centre=centre)
