"""The fine step: move one edge at a time to where it brings the signature nearest the target."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from abc_netid.compiled import inlined, kernel, wide
from abc_netid.models.guided.distances import UNLIMITED, Distances, cut, distances_of, link
from abc_netid.models.guided.draft import (
    Draft,
    by_degree,
    can_join,
    draft_of,
    is_cramped,
    join,
    pick,
    separate,
    walk,
)
from abc_netid.models.guided.target import Target, gap, loss
from abc_netid.streams import SEED_LIMIT, Stream, below, new_stream, uniform

# Where the edge (u, v) may go. The first five keep u.
SLIDE, ANY_NODE, HUB, FRINGE, TRIANGLE, NEW_CYCLE, HUB_TRIANGLE, TWO_HUBS = range(8)
MOVES = 8

_PLACES = 6  # tried for each edge that is taken out, which is the dearer half of a step
_STEPS_PER_ROUND = 256
_EVEN_SHARE = 0.3  # of the proposals, spread over all moves whatever they have earned
_MEMORY = 0.8  # the weight of earlier rounds in what a move has earned
_LEAST_PROGRESS = 0.05  # the fall in the loss, over a pass, that is worth another
_LEAST_ROUNDS_PER_PASS = 32
_MOST_PASSES = 40


def rewired(
    target: Target,
    pairs: NDArray[np.int32],
    goal: float,
    rng: np.random.Generator,
    show: Callable[[str], None],
) -> tuple[NDArray[np.int32], float]:
    """The edges and their gap, once that is down to `goal` or has stopped falling."""
    draft = draft_of(target.nodes, pairs)
    distances = distances_of(draft, len(target.inner))
    earned, spent = np.full(MOVES, 1e-12), np.ones(MOVES)
    rounds_per_pass = max(_LEAST_ROUNDS_PER_PASS, target.edges // _STEPS_PER_ROUND)
    losses: list[float] = []
    while (reached := gap(target, distances.shells)) > goal and target.edges:
        show(f"Rewiring: {len(losses) * _STEPS_PER_ROUND:,} edges tried, gap {reached:.3f}")
        losses.append(loss(target, distances.shells))
        before = losses[-rounds_per_pass] if len(losses) >= rounds_per_pass else np.inf
        if losses[-1] >= (1 - _LEAST_PROGRESS) * before:
            break
        if len(losses) > _MOST_PASSES * rounds_per_pass:
            break
        if is_cramped(draft):
            draft = draft_of(target.nodes, draft.pairs)
        rates = earned / spent
        shares = _EVEN_SHARE / MOVES + (1 - _EVEN_SHARE) * rates / rates.sum()
        earned, spent = _MEMORY * earned + 1e-12, _MEMORY * spent + 1
        seed = int(rng.integers(SEED_LIMIT))
        rewire(draft, distances, target, shares, earned, spent, _STEPS_PER_ROUND, seed)
    return draft.pairs, reached


@inlined
def _propose(draft: Draft, stream: Stream, move: int, u: int, v: int) -> tuple[int, int]:
    nodes = len(draft.degree)
    if move == NEW_CYCLE:
        u = below(stream, nodes)
    elif move in (HUB_TRIANGLE, TWO_HUBS):
        u = by_degree(draft, stream, len(draft.pairs))
    if move in (HUB, TWO_HUBS):
        return u, by_degree(draft, stream, len(draft.pairs))
    if move in (ANY_NODE, FRINGE):
        v = below(stream, nodes)
        for _ in range(3 if move == FRINGE else 0):
            other = below(stream, nodes)
            v = other if draft.degree[other] < draft.degree[v] else v
        return u, v
    if move == SLIDE:
        origin, steps = v, 1 + below(stream, 3)
    else:
        origin, steps = (
            u,
            2 + below(stream, 6 if move == NEW_CYCLE else 2 if move == TRIANGLE else 1),
        )
    return u, walk(draft, stream, origin, steps)


@kernel
def rewire(
    draft: Draft,
    distances: Distances,
    target: Target,
    shares: NDArray[np.float64],
    earned: NDArray[np.float64],
    spent: NDArray[np.float64],
    steps: int,
    seed: int,
) -> None:
    """Take out an edge, try it in a few places, and leave it in the best, its own included.

    Each move's fall in the loss is added to `earned`, and its work to `spent`.
    """
    stream, matrix, shells = new_stream(seed), distances.matrix, distances.shells
    far, trial = len(shells) - 1, np.empty(len(shells), np.int64)
    current = loss(target, shells)
    for _ in range(steps):
        if is_cramped(draft):
            return
        edge = below(stream, len(draft.pairs))
        u, v = wide(draft.pairs[edge, 0]), wide(draft.pairs[edge, 1])
        # Most steps may change only a few rows' worth of pairs. Large ones are dear and seldom
        # help, but the heavy tail lets some through.
        limit = int(2 * len(matrix) / (1 - uniform(stream)) ** 0.7)
        separate(draft, u, v)
        smaller_side = cut(draft, distances, u, v, limit)
        if smaller_side < 0:
            join(draft, edge, u, v)
            continue
        parted = matrix[u, v] == far
        if smaller_side == v if parted else below(stream, 2) == 1:
            u, v = v, u
        best_u, best_v, least = u, v, current
        for _ in range(_PLACES):
            move = pick(shares, stream)
            a, b = _propose(draft, stream, move, u, v)
            if not can_join(draft, a, b):
                continue
            # A connected graph stays so if u still reaches v, by way of the new edge.
            if parted and target.reachable == 1 and max(matrix[u, a], matrix[b, v]) == far:
                continue
            for radius in range(far + 1):
                trial[radius] = shells[radius]
            spent[move] -= distances.work[0]
            if link(draft, distances, a, b, trial, limit):
                value = loss(target, trial)
                earned[move] += max(0.0, 1 - value / current) if current else 0.0
                if value < least:
                    best_u, best_v, least = a, b, value
            spent[move] += distances.work[0]
        link(draft, distances, best_u, best_v, shells, UNLIMITED)
        join(draft, edge, best_u, best_v)
        current = least
