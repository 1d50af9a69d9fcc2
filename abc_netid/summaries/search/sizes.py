"""The size of each ball around some chosen sources.

Such sources lie scattered, so a sweep visits the whole graph. Where the balls are small beside it,
or the sweeps would be very many, a queue for each source is quicker.
"""

import numpy as np
from numpy.typing import NDArray

from abc_netid.compiled import inlined, kernel
from abc_netid.summaries.search import passes
from abc_netid.summaries.search.bits import WIDTH, Rows
from abc_netid.summaries.search.bounds import Bounds, outside
from abc_netid.summaries.search.queues import advance, linked_nodes
from abc_netid.summaries.search.tiles import (
    SORTED_BLOCK,
    Csr,
    Nodes,
    degree,
    lay_tiles,
    sort_by_degree,
)

# A queue takes about this many times as long over a node as a sweep does.
_QUEUE_COST = 2


@inlined
def _by_queue(graph: Csr, sources: Nodes, sizes: Nodes) -> tuple[int, int]:
    """Search from one source after another, until one shows that sweeps would be quicker.

    Returns how many are done, and the largest radius at which one of their balls grew.
    """
    n_nodes, limit = len(graph[0]) - 1, len(sizes) - 1
    queue, seen = np.empty(n_nodes + 1, np.uint32), np.zeros(n_nodes, np.uint32)
    cost = _QUEUE_COST * min(len(sources), WIDTH)
    deepest = min(limit, 1)
    for i in range(len(sources)):
        queue[0], seen[sources[i]] = sources[i], i + 1
        head, tail, radius = 0, 1, 0
        while radius < limit and cost * tail <= limit * n_nodes:
            head, tail = tail, advance(graph, queue, head, tail, tail, seen, i + 1)
            if head == tail:
                break
            radius += 1
            sizes[radius, i] = tail
        if tail > 1 and cost * tail > radius * n_nodes:
            return i, deepest
        deepest = max(deepest, radius)
    return len(sources), deepest


@kernel
def count_sizes(
    indptr: Nodes,
    indices: Nodes,
    sources: Nodes,
    weights: NDArray,
    bounds: Bounds,
    sizes: Nodes,
    room: Rows,
) -> int:
    """Fill in sizes[R, i], from zeros, up to the largest R at which a ball grows, and return that.

    No source is isolated, and `sizes` reaches R = 1. Given `bounds`, one pass that holds all the
    sources tests its weighted estimate of each C(R), and returns -1 at the first that is outside.
    """
    graph, n_nodes, limit = (indptr, indices), len(indptr) - 1, len(sizes) - 1
    for i in range(len(sources)):
        sizes[0, i], sizes[1, i] = 1, 1 + degree(indptr, sources[i])
    done, deepest = _by_queue(graph, sources, sizes)

    if done < len(sources):
        nodes = sort_by_degree(indptr, linked_nodes(indptr), SORTED_BLOCK)
        tiles = lay_tiles(graph, nodes, np.empty(n_nodes, np.uint32))
        under_way = passes.new_passes(tiles, 1, 0, room)
        within = np.empty(len(bounds) + 2)
        within[0], within[1] = n_nodes, n_nodes + len(indices)
        # Those done already are done again, where that takes no further pass.
        first = max(len(sources) - (len(sources) - done + WIDTH - 1) // WIDTH * WIDTH, 0)
        for start in range(first, len(sources), WIDTH):
            passes.call_all(tiles, under_way, 0)
            passes.begin(graph, tiles, under_way, 0, sources[start : start + WIDTH])
            for radius in range(2, limit + 1):
                if passes.grow(tiles, under_way, 0, radius) == 0:
                    break
                passes.tally(tiles, under_way, 0, radius, sizes[radius][start : start + WIDTH])
                deepest = max(deepest, radius)
                if len(bounds) and len(sources) <= WIDTH:
                    within[radius] = within[1]
                    for i in range(len(sources)):
                        within[radius] += weights[i] * (sizes[radius, i] - sizes[1, i])
                    if outside(within, radius, bounds):
                        return -1

    for radius in range(1, deepest):
        for i in range(len(sources)):
            sizes[radius + 1, i] = max(sizes[radius + 1, i], sizes[radius, i])
    return deepest
