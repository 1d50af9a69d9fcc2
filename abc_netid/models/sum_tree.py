"""Weighted choice among weights that change, in logarithmic time.

The tree is one array: the weights fill the second half, the children of i are at 4i to 4i + 3, and
the total is at 1. Four children halve the chain of loads that wait on each other; where the levels
do not come out even, the root has two, at 2 and 3. A sum is always made afresh from its parts,
never corrected by a difference, so a huge weight can come and go without leaving a rounding error
that would swamp the others.
"""

import numpy as np
from numpy.typing import NDArray

from abc_netid.compiled import inlined
from abc_netid.streams import Stream, uniform

SumTree = NDArray[np.float64]

_ONE, _TWO, _THREE = np.uint64(1), np.uint64(2), np.uint64(3)
_ODD_POWERS_OF_TWO = np.uint64(0xAAAA_AAAA_AAAA_AAAA)


@inlined
def new_tree(items: int) -> SumTree:
    leaves = 1
    while leaves < items:
        leaves *= 2
    return np.zeros(2 * leaves)


@inlined
def total_weight(tree: SumTree) -> float:
    return tree[1]


@inlined
def weight_of(tree: SumTree, item: int) -> float:
    return tree[np.uint64((len(tree) >> 1) + item)]


@inlined
def set_weight(tree: SumTree, item: int, weight: float) -> None:
    place = np.uint64((len(tree) >> 1) + item)
    tree[place] = weight
    while place > _THREE:
        weight += tree[place ^ _ONE] + (tree[place ^ _TWO] + tree[place ^ _THREE])
        place >>= _TWO
        tree[place] = weight
    if place > _ONE:
        tree[1] = weight + tree[place ^ _ONE]


@inlined
def has_room(tree: SumTree, items: int) -> bool:
    return 2 * items <= len(tree)


@inlined
def widened(tree: SumTree) -> SumTree:
    """The same weights, in a tree with room for four times as many."""
    wider = np.zeros(4 * len(tree))
    for item in range(len(tree) >> 1):
        set_weight(wider, item, weight_of(tree, item))
    return wider


@inlined
def draw_item(tree: SumTree, stream: Stream) -> int:
    """An item, in proportion to its weight. The total must be positive."""
    leaves = np.uint64(len(tree) >> 1)
    while True:
        rest, place = uniform(stream) * tree[1], _ONE
        if leaves & _ODD_POWERS_OF_TWO:
            place = _TWO + np.uint64(rest >= tree[2])
            rest -= tree[2] * (rest >= tree[2])
        while place < leaves:  # no branch depends on the draw, so none is mispredicted
            place <<= _TWO
            first = tree[place]
            second = first + tree[place + _ONE]
            third = second + tree[place + _TWO]
            place += np.uint64((rest >= first) + (rest >= second) + (rest >= third))
            rest -= max(first * (rest >= first), second * (rest >= second), third * (rest >= third))
        if tree[place] > 0.0:  # rounding can end on an empty leaf
            return np.int64(place - leaves)  # type: ignore[return-value]
