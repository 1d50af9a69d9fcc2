"""Priors, each as a map from standard normal coordinates to its parameter.

In those coordinates every prior is the same N(0, I). So one Gaussian kernel serves real, integer
and simplex parameters alike, never proposes outside the support and needs no Jacobian, and a
regression adjustment made there cannot leave the support either.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from abc_netid.checks import is_number
from abc_netid.errors import InputError, unknown

Array = NDArray[np.float64]

_SMALLEST = 1e-300
_LARGEST = 1 - 2.0**-53


class Prior(ABC):
    """Arrays have a row for each draw: `size` columns of values, or `dimension` of coordinates."""

    spec: dict[str, Any]  # as the YAML writes it
    low: float
    high: float
    size = 1
    dimension = 1
    discrete = False
    whole = False  # whether every value is a whole number

    @abstractmethod
    def values(self, coordinates: Array) -> Array: ...

    @abstractmethod
    def coordinates(self, values: Array, jitter: Array) -> Array:
        """The inverse. A discrete value has an interval; `jitter`, in (0, 1), picks a point."""

    @abstractmethod
    def density(self, x: Array, column: int = 0) -> Array:
        """One column's marginal density, or its mass if it is discrete."""


class Continuous(Prior):
    """A SciPy distribution, cut to [low, high]."""

    def __init__(self, spec: dict[str, Any], distribution: Any, low: float, high: float):
        self.spec, self._distribution = spec, distribution
        least, greatest = distribution.support()
        self.low, self.high = max(low, float(least)), min(high, float(greatest))
        self._below = float(distribution.cdf(self.low))
        self.mass = float(distribution.cdf(self.high)) - self._below

    def values(self, coordinates: Array) -> Array:
        shares = np.clip(self._below + self.mass * special.ndtr(coordinates), _SMALLEST, _LARGEST)
        return np.clip(self._distribution.ppf(shares), self.low, self.high)

    def coordinates(self, values: Array, jitter: Array) -> Array:
        return _normal((self._distribution.cdf(values) - self._below) / self.mass)

    def density(self, x: Array, column: int = 0) -> Array:
        inside = (x >= self.low) & (x <= self.high)
        return np.where(inside, self._distribution.pdf(x) / self.mass, 0.0)


class Discrete(Prior):
    """Equal chances for each of some numbers, in rising order."""

    discrete = True

    def __init__(self, spec: dict[str, Any], options: range | Sequence[float]):
        self.spec, self.count = spec, len(options)
        self.low, self.high = options[0], options[-1]
        self._listed = None if isinstance(options, range) else np.array(options, float)
        self.whole = self._listed is None or all(isinstance(x, int) for x in options)

    def values(self, coordinates: Array) -> Array:
        ranks = np.minimum(np.floor(special.ndtr(coordinates) * self.count), self.count - 1)
        return self.low + ranks if self._listed is None else self._listed[ranks.astype(int)]

    def coordinates(self, values: Array, jitter: Array) -> Array:
        ranks = values - self.low if self._listed is None else self._listed.searchsorted(values)
        return _normal((ranks + jitter) / self.count)

    def density(self, x: Array, column: int = 0) -> Array:
        if self._listed is not None:
            return np.isin(x, self._listed) / self.count
        return ((x >= self.low) & (x <= self.high) & (x == np.round(x))) / self.count


class Dirichlet(Prior):
    """Shares, by breaking a stick: each takes an independent Beta fraction of what is left."""

    low, high = 0.0, 1.0

    def __init__(self, spec: dict[str, Any], concentrations: Sequence[float]):
        self.spec, self._own = spec, np.array(concentrations, float)
        self.size, self.dimension = len(self._own), len(self._own) - 1
        self._later = self._own[::-1].cumsum()[::-1][1:]

    def values(self, coordinates: Array) -> Array:
        # Solve for the smaller piece of each break, so that tiny shares keep their digits.
        own, later = self._own[:-1], self._later
        small = special.ndtr(coordinates) < special.betainc(own, later, 0.5)
        piece = special.betaincinv(
            np.where(small, own, later),
            np.where(small, later, own),
            special.ndtr(np.where(small, coordinates, -coordinates)),
        )
        shares = np.ones((len(coordinates), self.size))
        shares[:, 1:] = np.where(small, 1 - piece, piece).cumprod(axis=1)
        shares[:, :-1] *= np.where(small, piece, 1 - piece)
        return shares

    def coordinates(self, values: Array, jitter: Array) -> Array:
        left = np.maximum(values[:, ::-1].cumsum(axis=1)[:, ::-1], _SMALLEST)
        taken, kept = values[:, :-1] / left[:, :-1], left[:, 1:] / left[:, :-1]
        return np.where(
            taken < 0.5,
            _normal(special.betainc(self._own[:-1], self._later, taken)),
            -_normal(special.betainc(self._later, self._own[:-1], kept)),
        )

    def density(self, x: Array, column: int = 0) -> Array:
        return stats.beta.pdf(x, self._own[column], self._own.sum() - self._own[column])


def _normal(shares: Array) -> Array:
    return special.ndtri(np.clip(shares, 1 - _LARGEST, _LARGEST))


# What the two numbers mean, which of them must be positive, and the distribution that they make.
_TWO_NUMBERS: dict[str, tuple[str, tuple[int, ...], Callable[[float, float], Any]]] = {
    "uniform": ("[low, high]", (), lambda low, high: stats.uniform(low, high - low)),
    "log_uniform": ("[low, high]", (0, 1), stats.loguniform),
    "normal": ("[mean, sd]", (1,), stats.norm),
    "log_normal": (
        "[mean, sd] of the logarithm",
        (1,),
        lambda mean, sd: stats.lognorm(sd, scale=np.exp(mean)),
    ),
    "beta": ("[a, b]", (0, 1), stats.beta),
    "gamma": ("[shape, scale]", (0, 1), lambda shape, scale: stats.gamma(shape, scale=scale)),
}
KINDS = (*_TWO_NUMBERS, "integers", "choice", "dirichlet")


def make_prior(
    kind: str, given: Any, low: float = -math.inf, high: float = math.inf, parts: int | None = None
) -> Prior:
    """The prior `{kind: given}` for a parameter from `low` to `high`, or for `parts` shares.

    Bounds that the user wrote must lie in that range; tails that a family brings are cut to it.
    """
    if kind not in KINDS:
        raise InputError(unknown("prior", kind, KINDS))
    if kind == "dirichlet":
        return _dirichlet(given, parts)
    numbers = _numbers(kind, given)
    spec = {kind: numbers}
    if kind in ("uniform", "log_uniform", "integers", "choice"):
        if kind != "choice" and numbers[0] > numbers[1]:
            raise InputError(f"the bounds {numbers} are reversed; write {kind}: {numbers[::-1]}")
        if min(numbers) < low or max(numbers) > high:
            raise InputError(f"{kind}: {numbers} goes outside the range [{low:g}, {high:g}]")
    if kind == "choice":
        if len(set(numbers)) < len(numbers):
            raise InputError(f"choice: {numbers} lists a value twice")
        return Discrete(spec, sorted(numbers))
    if kind == "integers":
        if any(number != int(number) or abs(number) > 2**52 for number in numbers):
            raise InputError(f"integers takes whole bounds below 2^52, not {numbers}")
        return Discrete(spec, range(int(numbers[0]), int(numbers[1]) + 1))
    return _continuous(kind, numbers, low, high)


def _continuous(kind: str, numbers: list[float], low: float, high: float) -> Continuous:
    form, positive, family = _TWO_NUMBERS[kind]
    if any(numbers[i] <= 0 for i in positive):
        which = "both" if len(positive) == 2 else "the second"
        raise InputError(f"{kind} takes {form}, {which} above 0, not {numbers}")
    if form == "[low, high]" and numbers[0] == numbers[1]:
        raise InputError(f"the bounds {numbers} are equal; to fix the value, write {numbers[0]}")
    prior = Continuous({kind: numbers}, family(*numbers), low, high)
    if not prior.mass >= 0.25:
        raise InputError(f"{kind}: {numbers} lies mostly outside the range [{low:g}, {high:g}]")
    return prior


def _numbers(kind: str, given: Any) -> list[float]:
    listed = list(given) if isinstance(given, list | tuple | range | np.ndarray) else []
    numeric = all(map(is_number, listed))
    fits = len(listed) > 0 if kind in ("choice", "dirichlet") else len(listed) == 2
    if not (numeric and fits and all(math.isfinite(x) for x in listed)):
        form = _TWO_NUMBERS[kind][0] if kind in _TWO_NUMBERS else "a list of numbers"
        raise InputError(
            f"{kind} takes {'[low, high]' if kind == 'integers' else form}, not {given!r}"
        )
    return [int(x) if isinstance(x, int | np.integer) else float(x) for x in listed]


def _dirichlet(given: Any, parts: int | None) -> Dirichlet:
    single = not isinstance(given, list | tuple | Mapping | np.ndarray)
    if single and parts is None:
        raise InputError("dirichlet needs a concentration for each share here, such as [1, 1, 1]")
    numbers = _numbers("dirichlet", [given] * (parts or 1) if single else given)
    if parts not in (None, len(numbers)):
        raise InputError(f"dirichlet takes one concentration or {parts}, not {len(numbers)}")
    if min(numbers) < 0.05:
        raise InputError(f"a Dirichlet concentration must be at least 0.05, not {min(numbers)}")
    return Dirichlet({"dirichlet": numbers[0] if single else numbers}, numbers)
