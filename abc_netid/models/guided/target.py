"""What the generator aims at, and how far a graph is from it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from abc_netid.compiled import inlined, kernel
from abc_netid.errors import InputError
from abc_netid.i3d import solve_dimension, volume_ratio

# Balls have levelled off if, at their last rate, twice the radius adds under this share.
_LEVEL = 0.25
# Fewer unreachable pairs than this share could be the rounding of a stored signature.
_FEW_UNREACHABLE = 0.005
# Rounded or sampled signatures may disagree with their counts by this much.
_MISMATCH, _OVERFULL = 0.05, 1.3
_NUDGE = 1e-4


class Target(NamedTuple):
    """A signature and two counts: all that the generator knows. Arrays are for R = 1, 2, ..."""

    nodes: int
    edges: int
    dimension: NDArray[np.float64]
    inner: NDArray[np.int64]
    growth: NDArray[np.float64]  # ln(C(R) / C(inner radius)), where C counts pairs within a radius
    slope: NDArray[np.float64]  # the change in dimension for a unit of growth
    reachable: float  # the share of pairs that a path must join; 1 for a connected graph


def target_of(
    nodes: int, edges: int, dimension: NDArray[np.float64], inner: NDArray[np.int64]
) -> Target:
    """Refuses a signature that no network with these counts comes near."""
    if not math.isclose(dimension[0], edges / nodes, rel_tol=_MISMATCH, abs_tol=_MISMATCH):
        raise InputError(
            f"the signature starts at {dimension[0]:.4g}, but at R = 1 it must be edges / nodes = "
            f"{edges:,} / {nodes:,} = {edges / nodes:.4g}. Check the counts and the first value."
        )
    radius = np.arange(1, len(dimension) + 1)
    with np.errstate(all="ignore"):
        growth = -np.log(volume_ratio(dimension, inner, radius))
        balls = _ball_means(growth, inner)
    if not balls.max() <= _OVERFULL * nodes:
        place = int(np.argmin(balls <= _OVERFULL * nodes))
        raise InputError(
            f"the signature puts {balls[place]:,.0f} nodes within R = {place} of a typical node, "
            f"and there are only {nodes:,}. Check the counts and the values."
        )
    slope = _NUDGE / (-np.log(volume_ratio(dimension + _NUDGE, inner, radius)) - growth)
    # Fresh arrays have one type, whatever the given ones' flags, so kernels compile once.
    arrays = np.array(dimension, np.float64), np.array(inner, np.int64), growth, slope
    return Target(nodes, edges, *arrays, _reachable(nodes, edges, balls))


def _ball_means(growth: NDArray[np.float64], inner: NDArray[np.int64]) -> NDArray[np.float64]:
    """The mean number of nodes within R = 0, 1, ... of a node, which a signature fixes."""
    balls = np.ones(len(growth) + 1)
    for index, (within, factor) in enumerate(zip(inner, np.exp(growth), strict=True)):
        balls[index + 1] = balls[within] * factor
    return balls


def _reachable(nodes: int, edges: int, balls: NDArray[np.float64]) -> float:
    """Balls that level off short of all the nodes show a network in pieces, as do too few edges."""
    to_come = (len(balls) - 1) * (balls[-1] - balls[-2])
    in_pieces = (
        to_come < _LEVEL * balls[-1] and balls[-1] + to_come < (1 - _FEW_UNREACHABLE) * nodes
    )
    return min(float(balls[-1] / nodes) if in_pieces else 1.0, ((edges + 1) / nodes) ** 2)


@inlined
def _ball_counts(shells: NDArray[np.int64]) -> NDArray[np.float64]:
    counts, total = np.empty(len(shells)), 0.0
    for radius in range(len(shells)):
        total += shells[radius]
        counts[radius] = total
    return counts


@kernel
def loss(target: Target, shells: NDArray[np.int64]) -> float:
    """The sum of squared gaps, to first order. Unlike the largest gap, it rewards any progress."""
    counts, total = _ball_counts(shells), 0.0
    for index in range(1, len(target.inner)):
        growth = math.log(counts[index + 1] / counts[target.inner[index]])
        total += ((growth - target.growth[index]) * target.slope[index]) ** 2
    return total


@kernel
def gap(target: Target, shells: NDArray[np.int64]) -> float:
    """D, the largest gap to the target over R ≥ 2; the counts of nodes and edges settle R = 1."""
    counts, largest = _ball_counts(shells), 0.0
    for index in range(1, len(target.inner)):
        inner = target.inner[index]
        dimension = solve_dimension(counts[inner], counts[index + 1], inner, index + 1, True)
        largest = max(largest, abs(dimension - target.dimension[index]))
    return largest
