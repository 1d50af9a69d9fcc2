"""Counts at a fixed number of neighbours, where each centre has a radius of its own.

A centre takes the largest ball of whole shells that holds no more than that many. Only the
ball's size enters the choice, so its inner count is still binomial.
"""

from dataclasses import replace

import numpy as np

from abc_netid.errors import InputError
from abc_netid.i3d import inner_radii, volume_ratio
from abc_netid.i3d.posterior import Counts
from abc_netid.points.balls import Balls, Integers
from abc_netid.points.counting import PointBalls

_FIRST_REACH = 64


def counts_at_neighbours(balls: Balls, neighbours: int, ratio: float, rounding: str) -> Counts:
    others = int(balls.weights.sum()) - 1
    if neighbours >= others:
        raise InputError(f"neighbours must be below {others:,}, which is all that there are")
    limit = balls.largest_radius
    inner = inner_radii(np.arange(limit + 1), ratio, rounding).clip(0)
    most = neighbours + ("nodes" in balls.size)

    def radius_and_counts(block: int) -> Integers:
        reach = min(_FIRST_REACH, limit + 1)
        while (sizes := balls.sizes(block, reach))[:, -1].min() <= most and reach <= limit:
            reach = min(8 * reach, limit + 1)
        # A centre that never passes that many neighbours gets radius 0, and is left out.
        radius = ((sizes > most).argmax(axis=1) - 1).clip(0)
        rows = np.arange(len(sizes))
        return np.array([radius, sizes[rows, inner[radius]], sizes[rows, radius]])

    radius, n, k = np.concatenate(balls.over_blocks(radius_and_counts), axis=1)
    n, k = (np.bincount(radius, count * balls.weights).astype(np.float64) for count in (n, k))
    outer = np.flatnonzero(k)
    outer = outer[outer > 0 if balls.centre else inner[outer] > 0]
    if not n[outer].any():
        raise InputError(
            f"no ball of at most {neighbours:,} neighbours has any in its inner ball. "
            "Ask for another number, or give a radius."
        )
    counts = Counts(n[outer], k[outer], inner[outer], outer, balls.centre)
    if isinstance(balls, PointBalls):
        return replace(counts, dependence=_dependence(balls, counts, radius))
    return counts


def _dependence(balls: PointBalls, counts: Counts, radius: Integers) -> float:
    """The variance of the likelihood's score, over what independent centres would give.

    At one radius for all it is 2. Where nearby centres differ in radius, what a point adds to
    their scores no longer cancels, so we measure it: the sum of its squares over the points.
    """
    dimension = counts.likeliest()
    near = np.array([[dimension], [dimension + 1e-5 * (dimension + 1)]])
    p, further = volume_ratio(near, counts.inner, counts.outer, counts.centre)
    if not ((p > 0) & (p < 1)).all():
        return counts.dependence
    inner, scores = np.zeros(radius.max() + 1, np.int64), np.zeros((2, radius.max() + 1))
    inner[counts.outer] = counts.inner
    scores[:, counts.outer] = (further - p) / p, (p - further) / (1 - p)
    added = balls.as_neighbour(np.array([inner[radius], radius]), scores[:, radius])
    information = counts.k @ ((further - p) ** 2 / (p * (1 - p)))
    return max(counts.dependence, float(1 + balls.weights @ added**2 / information))
