"""A user's numbers, flags and names, checked. To Python True is the number 1; here it is not."""

import math
from numbers import Real
from typing import TypeGuard

import numpy as np

from abc_netid.errors import InputError
from abc_netid.machine import usable_cores


def is_whole(value: object) -> TypeGuard[int]:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, Real) and not isinstance(value, bool)


def checked_count(name: str, value: object, least: int = 1, most: float = math.inf) -> int:
    if not is_whole(value) or not least <= value <= most:
        span = f"of at least {least}" if most == math.inf else f"from {least} to {most:,}"
        raise InputError(f"{name} must be a whole number {span}, not {value!r}")
    return int(value)


def checked_threads(threads: object) -> int:
    """By default, the cores that this process may use."""
    return usable_cores() if threads is None else checked_count("threads", threads)


def checked_flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def plain_name(name: object) -> str:
    """One of our own names, however it was typed: `Max-Time` is `max_time`."""
    return str(name).strip().lower().replace("-", "_").replace(" ", "_")
