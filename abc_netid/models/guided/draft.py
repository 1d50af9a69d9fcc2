"""A graph under construction: edges come and go in place."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from abc_netid.compiled import inlined, kernel, wide
from abc_netid.streams import Stream, below, uniform


class Draft(NamedTuple):
    """Node v's neighbours are slots[start[v]:start[v] + degree[v]].

    A node that outgrows its room moves to twice as much at start[-1], the first free slot.
    """

    pairs: NDArray[np.int32]
    degree: NDArray[np.int64]
    start: NDArray[np.int64]
    room: NDArray[np.int64]
    slots: NDArray[np.uint16]


def empty_draft(nodes: int, edges: int) -> Draft:
    """Doubling takes under 4 slots for each end of an edge; rewiring gets as many again."""
    degree, start, room = (np.zeros(size, np.int64) for size in (nodes, nodes + 1, nodes))
    slots = np.empty(16 * (edges + nodes), np.uint16)
    return Draft(np.empty((edges, 2), np.int32), degree, start, room, slots)


def draft_of(nodes: int, pairs: NDArray[np.int32]) -> Draft:
    draft = empty_draft(nodes, len(pairs))
    _join_all(draft, pairs)
    return draft


@kernel
def _join_all(draft: Draft, pairs: NDArray[np.int32]) -> None:
    for edge in range(len(pairs)):
        join(draft, edge, wide(pairs[edge, 0]), wide(pairs[edge, 1]))


@kernel
def is_cramped(draft: Draft) -> bool:
    """Whether one more edge might not fit, after much rewiring. A copy has room again."""
    return draft.start[-1] + 4 * len(draft.degree) > len(draft.slots)


@inlined
def neighbour(draft: Draft, node: int, index: int) -> int:
    return wide(draft.slots[draft.start[node] + index])


@inlined
def join(draft: Draft, edge: int, u: int, v: int) -> None:
    """Make (u, v) the edge numbered `edge`."""
    draft.pairs[edge, 0], draft.pairs[edge, 1] = u, v
    for node, other in ((u, v), (v, u)):
        degree = draft.degree[node]
        if degree == draft.room[node]:
            free = draft.start[-1]
            for index in range(degree):
                draft.slots[free + index] = neighbour(draft, node, index)
            draft.start[node], draft.room[node] = free, max(2, 2 * degree)
            draft.start[-1] += draft.room[node]
        draft.slots[draft.start[node] + degree] = other
        draft.degree[node] += 1


@inlined
def _position(draft: Draft, node: int, other: int) -> int:
    for index in range(draft.degree[node]):
        if neighbour(draft, node, index) == other:
            return index
    return -1


@inlined
def separate(draft: Draft, u: int, v: int) -> None:
    for node, other in ((u, v), (v, u)):
        last = neighbour(draft, node, draft.degree[node] - 1)
        draft.slots[draft.start[node] + _position(draft, node, other)] = last
        draft.degree[node] -= 1


@inlined
def can_join(draft: Draft, u: int, v: int) -> bool:
    if draft.degree[u] > draft.degree[v]:
        u, v = v, u
    return u != v and _position(draft, u, v) < 0


@inlined
def walk(draft: Draft, stream: Stream, node: int, steps: int) -> int:
    """The end of a random walk that turns back only at a leaf."""
    previous = -1
    for _ in range(steps):
        degree = draft.degree[node]
        if degree == 0:
            break
        index = below(stream, degree)
        if neighbour(draft, node, index) == previous:
            index = (index + 1 + below(stream, degree - 1)) % degree
        previous, node = node, neighbour(draft, node, index)
    return node


@inlined
def by_degree(draft: Draft, stream: Stream, edges: int) -> int:
    """An end of one of the first so many edges."""
    return wide(draft.pairs[below(stream, edges), below(stream, 2)])


@inlined
def pick(shares: NDArray[np.float64], stream: Stream) -> int:
    """One of a few moves, by its share."""
    point, move = uniform(stream), 0
    while move < len(shares) - 1 and point >= shares[move]:
        point, move = point - shares[move], move + 1
    return move
