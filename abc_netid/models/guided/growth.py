"""The growth of Macocco, Mira and Laio (2024): edges are proposed, and the signature judges each.

From a short path, a move proposes one edge, which attaches a new node or joins two attached ones.
It is accepted with probability min(1, exp(-β ΔD)). Two rules of ours make every run end with the
right counts: the last edges go to nodes that are still unattached, and after many refusals in a
row the best of them is taken.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from abc_netid.compiled import inlined, kernel
from abc_netid.models.guided.distances import UNLIMITED, Distances, distances_of, link
from abc_netid.models.guided.draft import Draft, by_degree, can_join, empty_draft, join, pick, walk
from abc_netid.models.guided.target import Target, gap
from abc_netid.streams import SEED_LIMIT, Stream, below, new_stream, uniform

MOVE_NAMES = ("uniform", "degree", "neighbour_degree", "triangle")
UNIFORM, DEGREE, NEIGHBOUR_DEGREE, TRIANGLE = range(4)

_FIRST_EDGES = 3
_PATIENCE = 50
_EDGES_PER_ROUND = 64


def grown(
    target: Target,
    beta: float,
    mix: NDArray[np.float64],
    rng: np.random.Generator,
    show: Callable[[str], None],
) -> tuple[NDArray[np.int32], float]:
    """The edges, and their gap. A target in pieces gets one piece, and isolated nodes beside it."""
    draft = empty_draft(target.nodes, target.edges)
    distances = distances_of(draft, len(target.inner))
    fewest = math.ceil(0.5 + math.sqrt(0.25 + 2 * target.edges))
    wanted = max(fewest, round(target.nodes * math.sqrt(target.reachable)))
    attached = 1
    for first in range(0, target.edges, _EDGES_PER_ROUND):
        stop, seed = min(first + _EDGES_PER_ROUND, target.edges), int(rng.integers(SEED_LIMIT))
        attached = grow(draft, distances, target, beta, mix, attached, wanted, first, stop, seed)
        show(f"Growing: {stop:,} of {target.edges:,} edges")
    return draft.pairs, gap(target, distances.shells)


@inlined
def _source(draft: Draft, stream: Stream, move: int, attached: int, edges: int, hub: int) -> int:
    if move == DEGREE:
        return by_degree(draft, stream, edges)
    while True:
        node = below(stream, attached)
        # Thinning by one random neighbour's degree weights a node by its neighbours' mean.
        if (
            move != NEIGHBOUR_DEGREE
            or below(stream, hub) < draft.degree[walk(draft, stream, node, 1)]
        ):
            return node


@kernel
def grow(
    draft: Draft,
    distances: Distances,
    target: Target,
    beta: float,
    mix: NDArray[np.float64],
    attached: int,
    wanted: int,
    first: int,
    stop: int,
    seed: int,
) -> int:
    """Add the edges numbered from `first` up to `stop`, among the nodes 0, ..., wanted - 1.

    Nodes are attached in order. Returns how many now are.
    """
    stream, shells = new_stream(seed), distances.shells
    trial = np.empty(len(shells), np.int64)

    for edge in range(first, stop):
        best_u, best_v, least = attached - 1, attached, math.inf
        if edge >= min(_FIRST_EDGES, wanted - 1):
            only_leaves = wanted - attached >= target.edges - edge
            hub = 0
            for node in range(attached):
                hub = max(hub, draft.degree[node])
            current = _gap_so_far(target, shells, trial, wanted - attached)
            proposals = 0
            while proposals < _PATIENCE or least == math.inf:
                # The uniform move can always find a place, where a triangle may not.
                move = pick(mix, stream) if proposals < _PATIENCE else UNIFORM
                proposals += 1
                u = _source(draft, stream, move, attached, edge, hub)
                if only_leaves:
                    v = attached
                elif move == TRIANGLE:
                    v = walk(draft, stream, u, 2)
                else:
                    v = min(below(stream, wanted), attached)
                if not can_join(draft, u, v):
                    continue
                for radius in range(len(shells)):
                    trial[radius] = shells[radius]
                link(draft, distances, u, v, trial, UNLIMITED)
                value = _gap_so_far(target, trial, trial, wanted - max(attached, v + 1))
                accepted = value <= current or uniform(stream) < math.exp(beta * (current - value))
                if accepted or value < least:
                    best_u, best_v, least = u, v, value
                if accepted:
                    break
        link(draft, distances, best_u, best_v, shells, UNLIMITED)
        join(draft, edge, best_u, best_v)
        attached = max(attached, best_v + 1)
    return attached


@inlined
def _gap_so_far(
    target: Target, shells: NDArray[np.int64], scratch: NDArray[np.int64], waiting: int
) -> float:
    """The gap of the graph without the nodes that are still to be attached."""
    for radius in range(len(shells)):
        scratch[radius] = shells[radius]
    scratch[0] -= waiting
    return gap(target, scratch)
