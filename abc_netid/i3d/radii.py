"""The pairs of radii at which the dimension is estimated."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from abc_netid.checks import checked_count
from abc_netid.errors import InputError, unknown

DEFAULT_MAX_RADIUS = 50
RADIUS_LIMIT = 100_000

# Each is a floor after a shift. The 1e-9 mends products such as 0.29 * 100 = 28.999999999999996.
_SHIFTS = {"floor": 1e-9, "nearest": 0.5 + 1e-9, "ceil": 1 - 1e-9}


def checked_radius(value: object, name: str = "max_radius") -> int:
    return checked_count(name, value, most=RADIUS_LIMIT)


def inner_radii(
    radius: ArrayLike, ratio: float = 0.5, rounding: str = "floor"
) -> NDArray[np.int64]:
    """The inner radius for each outer one: `ratio` times it, rounded, and always below it."""
    if not isinstance(ratio, float | Real) or not 0 < ratio < 1:
        raise InputError(f"ratio must be a number above 0 and below 1, not {ratio!r}")
    if not isinstance(rounding, str) or rounding not in _SHIFTS:
        raise InputError(unknown("rounding", rounding, _SHIFTS))
    outer = np.asarray(radius, np.int64)
    return np.minimum((outer * float(ratio) + _SHIFTS[rounding]).astype(np.int64), outer - 1)
