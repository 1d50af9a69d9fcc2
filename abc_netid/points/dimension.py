"""The dimension of points, and the analyses that points and networks share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from abc_netid.checks import checked_count
from abc_netid.errors import InputError
from abc_netid.graph import Graph, as_graph
from abc_netid.i3d import DEFAULT_MAX_RADIUS, Signature, checked_radius, inner_radii
from abc_netid.i3d.comparators import Comparison
from abc_netid.i3d.posterior import Counts, Estimate, checked_prior
from abc_netid.i3d.validation import Validation
from abc_netid.notes import note
from abc_netid.points.balls import Balls, Integers
from abc_netid.points.convert import as_points
from abc_netid.points.counting import PointBalls, Points
from abc_netid.points.neighbours import counts_at_neighbours


def point_signature(
    points: Any,
    metric: str | None = None,
    period: int | Sequence[int | None] | None = None,
    max_radius: int | None = None,
    *,
    ratio: float = 0.5,
    rounding: str = "floor",
    repeats: bool = False,
    threads: int | None = None,
    **options: Any,
) -> Signature:
    """The dimension of discrete points at each radius.

    `points`, `metric`, `period` and `options` (such as `columns` and `weights`) are as for
    `as_points`. The radii run by default to the largest distance, at most 50, and stay below half
    the period. The inner radius is `ratio` times the outer one, with that `rounding`.

    Distance 0 is left out, which is right whether or not a site can hold several points.
    `repeats=True` counts the other points on the centre's site, as the I3D paper does.
    """
    inner_radii(1, ratio, rounding)
    balls = PointBalls(as_points(points, metric, period, **options), repeats, threads)
    totals = _totals(balls, max_radius)
    inner = inner_radii(np.arange(1, len(totals)), ratio, rounding)
    found = Signature.from_counts(
        totals, inner, size=balls.size, centre=balls.centre, details=balls.details
    )
    if np.isnan(found.dimension).all():
        note(f"There is no estimate: {_too_sparse(int(inner[-1]))}")
    return found


def dimension_at(
    data: Any,
    radius: int | None = None,
    inner_radius: int | None = None,
    *,
    neighbours: int | None = None,
    prior: tuple[float, float] = (1, 1),
    ratio: float = 0.5,
    rounding: str = "floor",
    repeats: bool = False,
    threads: int | None = None,
) -> Estimate:
    """The dimension at one scale, by maximum likelihood and as a posterior.

    `data` is a network or the result of `as_points`. Give either a `radius`, or a number of
    `neighbours`: each centre then takes the largest ball that holds no more than that many.
    `prior` is the Beta prior of the inner ball's share of the volume.
    """
    balls, prior = _balls(data, repeats, threads), checked_prior(prior)
    if (radius is None) == (neighbours is None):
        raise InputError("give either a radius or a number of neighbours")
    if neighbours is None:
        inner, outer = _radii(balls, radius, inner_radius, ratio, rounding)
        n, k = balls.totals(outer)[[[inner], [outer]]].astype(np.float64)
        if not n[0]:
            raise InputError(_too_sparse(inner))
        counts = Counts(n, k, np.array([inner]), np.array([outer]), balls.centre)
        return Estimate.from_counts(counts, prior, balls.size, balls.details)
    if inner_radius is not None:
        raise InputError("with neighbours each centre has its own radii: give ratio instead")
    neighbours = checked_count("neighbours", neighbours)
    counts = counts_at_neighbours(balls, neighbours, ratio, rounding)
    details = {**balls.details, "neighbours": neighbours}
    return Estimate.from_counts(counts, prior, balls.size, details)


def validate_dimension(
    data: Any,
    radius: int,
    inner_radius: int | None = None,
    *,
    ratio: float = 0.5,
    rounding: str = "floor",
    repeats: bool = False,
    threads: int | None = None,
) -> Validation:
    """The inner counts at one scale, beside those that a constant density would give.

    `data` is a network or the result of `as_points`. Points get a p-value, which is small where
    the density varies within a ball.
    """
    balls = _balls(data, repeats, threads)
    radii = inner, outer = _radii(balls, radius, inner_radius, ratio, rounding)
    parts = balls.over_blocks(lambda block: balls.sizes(block, outer)[:, [inner, outer]])
    n, k = np.concatenate(parts).T
    if not n.any():
        raise InputError(_too_sparse(inner))
    return Validation.from_counts(n, k, balls.weights, radii, balls.centre, balls.size)


def compare_dimensions(
    data: Any,
    max_radius: int | None = None,
    *,
    ratio: float = 0.5,
    rounding: str = "floor",
    repeats: bool = False,
    threads: int | None = None,
) -> Comparison:
    """I3D, box counting and the fractal dimension at R = 2, 4, 6, 8, 12, 16, 24, ...

    `data` is a network or the result of `as_points`.
    """
    inner_radii(1, ratio, rounding)
    balls = _balls(data, repeats, threads)
    totals = _totals(balls, max_radius)
    ladder = {2} | {start << step for start in (4, 6) for step in range(len(totals).bit_length())}
    outer = np.array(sorted(radius for radius in ladder if radius < len(totals)) or [1])
    inner = inner_radii(outer, ratio, rounding)
    sides = sorted({*inner.tolist(), *outer.tolist()} - {0})
    boxes = np.zeros_like(totals)
    boxes[sides] = balls.boxes(sides)
    return Comparison.of(totals, boxes, inner, outer, balls.centre, balls.size)


def _balls(data: Any, repeats: bool, threads: int | None) -> Balls:
    if isinstance(data, Points):
        return PointBalls(data, repeats, threads)
    if isinstance(data, Graph) or hasattr(data, "adj"):
        from abc_netid.points.networks import NetworkBalls

        return NetworkBalls(as_graph(data), threads)
    raise InputError(
        f"a {type(data).__name__} could hold points or a network. "
        "Say which, with an.as_points(...) or an.as_graph(...)."
    )


def _totals(balls: Balls, max_radius: int | None) -> Integers:
    if max_radius is not None:
        balls.check_radius(checked_radius(max_radius))
        return balls.totals(int(max_radius))
    totals = balls.totals(min(DEFAULT_MAX_RADIUS, balls.largest_radius))
    # Past the last distance that occurs, the totals no longer grow.
    return totals[: max(int(totals.argmax()), 1) + 1] if totals.any() else totals


def _radii(
    balls: Balls, radius: Any, inner_radius: Any, ratio: float, rounding: str
) -> tuple[int, int]:
    outer = checked_radius(radius, "radius")
    balls.check_radius(outer)
    inner = int(inner_radii(outer, ratio, rounding))
    if inner_radius is not None:
        inner = checked_count("inner_radius", inner_radius, least=0)
    if inner >= outer:
        raise InputError(f"inner_radius must be below the radius, {outer}, not {inner}")
    return inner, outer


def _too_sparse(inner: int) -> str:
    return f"no point has a neighbour within the inner radius, {inner}. Try larger radii."
