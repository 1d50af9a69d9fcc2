"""Weighted choice among weights that change, in logarithmic time.

The tree is one array: the root is at 1, the children of i at 2i and 2i + 1, and the weights fill
the second half. A sum is always made afresh from its two parts, never corrected by a difference,
so a huge weight can come and go without leaving a rounding error that would swamp the others.
"""

import numpy as np
from numpy.typing import NDArray

from abc_netid.compiled import inlined
from abc_netid.streams import Stream, uniform

SumTree = NDArray[np.float64]

_ONE = np.uint64(1)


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
    while place > _ONE:
        weight += tree[place ^ _ONE]
        place >>= _ONE
        tree[place] = weight


@inlined
def draw_item(tree: SumTree, stream: Stream) -> int:
    """An item, in proportion to its weight. The total must be positive."""
    leaves = np.uint64(len(tree) >> 1)
    while True:
        rest, place = uniform(stream) * tree[1], _ONE
        while place < leaves:  # no branch depends on the draw, so none is mispredicted
            place += place
            left = tree[place]
            right = rest >= left
            rest -= left * right
            place += np.uint64(right)
        if tree[place] > 0.0:  # rounding can end on an empty leaf
            return np.int64(place - leaves)
