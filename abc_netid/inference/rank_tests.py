"""Is the observed network one more of those that a posterior makes? Rank tests of its summaries.

Each familiar statistic has a test of its own, and so has each longer summary, at levels that do not
depend on what else is tested. So nothing masks anything else. The levels are strict enough that
together they reject a true model less than once in a hundred times.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from scipy.special import ndtri

from abc_netid.summaries.base import Part
from abc_netid.summaries.patterns import Striking
from abc_netid.weighted import Array

FEWEST_FOR_DOUBT = 24  # networks: with fewer, only a plain misfit shows
USUAL_COUNT = 299
FULL_COUNT = 1999  # of networks: with so many, to lie beyond them all is evidence enough

_DOUBTFUL_TAIL = 0.0025  # on either side
_LEAST_GAP = 3.5  # in SDs, for a misfit among the full count
_PLAIN_GAP = 8  # in SDs, for a misfit among fewer
_CLEAR_GAP = 1  # in SDs, past the furthest of the full count
_FEW_RIVALS = 2  # networks as extreme as the observed one; so few call for another round
_FEWEST_FOR_AN_SD = 10
_RARE_ENTRY_FLOOR = 0.1
_OUTSIDE = 1.96  # a normal score: beyond the central 95%


class Grade(IntEnum):
    PASSES = 0
    UNCLEAR = 1  # more networks might tell
    BORDERLINE = 2
    FAILS = 3


@dataclass(frozen=True)
class Tested:
    """One part of the summaries, entry by entry."""

    p_value: float
    grades: np.ndarray
    gaps: Array  # observed less median, in SDs of the simulated and the observed together
    tolerances: Array  # the median absolute difference over its tolerance; NaN where there is none
    low: Array
    high: Array

    @property
    def grade(self) -> Grade:
        return Grade(self.grades.max())


def tested(part: Part, observed: Array, simulated: Array) -> Tested:
    """A network whose summary is not finite is unlike the observed one, and counts against it."""
    total, size = len(simulated), len(observed)
    simulated = simulated[np.isfinite(simulated).all(axis=1)]
    if not len(simulated):
        nothing, grade = (
            np.full(size, np.nan),
            Grade.FAILS if total >= USUAL_COUNT else Grade.BORDERLINE,
        )
        return Tested(1 / (total + 1), np.full(size, grade), np.zeros(size), *[nothing] * 3)
    differences = simulated - observed
    differences[np.abs(differences) <= 1e-9 * np.abs(observed)] = 0  # rounding is no difference
    beyond = np.minimum((differences >= 0).sum(axis=0), (differences <= 0).sum(axis=0))
    miss, spread = np.abs(np.median(differences, axis=0)), differences.std(axis=0)
    sds = np.where(miss > 0, miss / np.maximum(spread, 1e-12 * miss + 1e-300), 0)
    pairs = zip(part.tolerances, observed, strict=False)
    allowed = np.array([own.around(x) or np.nan for own, x in pairs] or [np.nan] * size)
    tolerances = np.median(np.abs(differences), axis=0) / allowed
    singly = part.test == "each" or isinstance(part, Striking)
    gaps = _pooled_gaps(differences, floored=not singly)
    if singly:
        rivals, p_values = beyond, np.minimum(2 * (beyond + 1) / (total + 1), 1)
        doubtful = _DOUBTFUL_TAIL
    else:
        # An entry is judged against the largest gap of each simulated network, in any entry.
        rivals = (np.abs(gaps[1:]).max(axis=1)[:, None] >= np.abs(gaps[0]) - 1e-12).sum(axis=0)
        p_values, doubtful = (rivals + 1) / (total + 1), 2 * _DOUBTFUL_TAIL

    grades = np.full(size, Grade.PASSES)
    if total >= FULL_COUNT:
        grades[rivals + 1 <= doubtful * (total + 1)] = Grade.BORDERLINE
        # Another entry's long tail must not excuse one that is well clear of every network.
        clear = np.abs(differences).min(axis=0) > _CLEAR_GAP * spread
        grades[(beyond == 0) & clear & _is_varied(differences)] = Grade.BORDERLINE
        grades[(rivals == 0) & (sds >= _LEAST_GAP)] = Grade.FAILS
    else:
        grades[rivals <= _FEW_RIVALS] = Grade.UNCLEAR
        if total >= FEWEST_FOR_DOUBT:
            grades[(rivals == 0) & (sds >= _LEAST_GAP)] = Grade.BORDERLINE
        # The SD of a count that hardly varies says nothing about a difference of one.
        varied = _is_varied(differences)
        plain = (
            (sds >= _PLAIN_GAP) & (varied | (tolerances > 1))
            if len(simulated) >= _FEWEST_FOR_AN_SD
            else False
        )
        grades[(rivals == 0) & (beyond == 0) & plain] = Grade.FAILS
    if isinstance(part, Striking):
        # There are many of these, and every doubt would cost a true model a further round.
        counts = (sds >= _LEAST_GAP) | (beyond == 0)
        grades[~counts | (grades == Grade.UNCLEAR)] = Grade.PASSES
    low, high = np.quantile(simulated, [0.025, 0.975], axis=0, method="inverted_cdf")
    return Tested(float(p_values.min()), grades, gaps[0], tolerances, low, high)


def _is_varied(rows: Array) -> np.ndarray:
    """For each entry, whether most of its values differ, as those of a small count do not."""
    return (np.diff(np.sort(rows, axis=0), axis=0) > 0).mean(axis=0) > 0.5


def _pooled_gaps(differences: Array, floored: bool) -> Array:
    """The observed network's gaps from the median, then each simulated one's. Pooling it with
    them makes its rank uniform under the model or, since the fit has seen it, nearer the middle."""
    pooled = np.vstack([np.zeros(differences.shape[1]), differences])
    deviations = pooled - np.median(pooled, axis=0)
    spread = deviations.std(axis=0)
    if floored:
        # Where nearly all graphs agree, as at a saturated radius, the odd one out scores the most
        # that pooling allows however slightly it differs, and would hide a real misfit.
        rare = (deviations == 0).mean(axis=0) > 0.5
        spread = np.where(rare, np.maximum(spread, _RARE_ENTRY_FLOOR * spread.max()), spread)
    return deviations / np.where(spread > 0, spread, np.inf)


def strangers(observed: Array, simulated: Array, tolerances: Array) -> dict[int, int]:
    """The networks that depart from a shared fit, each with the entry where it does so most.

    `observed` is networks x entries, and `simulated` has such a set in each row. A stranger pulls
    the fit away from all the others alike, so each is judged by how it differs from the rest.
    """
    pooled = np.concatenate([observed[None], simulated])
    deviations = pooled - np.median(simulated, axis=0)
    spread = simulated.std(axis=0)
    coarse = ~_is_varied(simulated)
    gaps = deviations / np.maximum(spread, np.where(coarse, tolerances / 2, 0) + 1e-12)
    if len(observed) > 2:
        gaps -= np.median(gaps, axis=1, keepdims=True)
    sizes = np.abs(gaps)
    odd = np.flatnonzero(sizes[0].max(axis=1) > max(sizes[1:].max(), _LEAST_GAP))
    return {network: int(sizes[0, network].argmax()) for network in odd.tolist()}


def scattered(observed: Array, simulated: Array) -> dict[int, int]:
    """Like `strangers`, for networks that differ among themselves more than any simulated set does.

    Where they are of two kinds, the fit lies between those, and no one network stands out.
    """
    scores = _normal_scores(np.concatenate([observed[None], simulated]))
    spreads = scores.var(axis=1)
    if len(simulated) < USUAL_COUNT or spreads[0].max() <= spreads[1:].max():
        return {}
    entry = int(spreads[0].argmax())
    sizes = np.abs(scores[0, :, entry])
    return dict.fromkeys(np.flatnonzero(sizes >= min(sizes.max(), _OUTSIDE)).tolist(), entry)


def _normal_scores(rows: Array) -> Array:
    """Each value's rank among the rows as a normal quantile, so that no long tail counts more."""
    columns = rows.reshape(len(rows), -1).T.astype(np.float32)  # rounding is no difference
    twice_ranks = [
        ordered.searchsorted(own) + ordered.searchsorted(own, side="right")
        for own, ordered in zip(columns, np.sort(columns), strict=True)
    ]
    return ndtri(np.transpose(twice_ranks) / (2 * len(rows))).reshape(rows.shape)
