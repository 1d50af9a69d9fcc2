"""Pairs linked at random, inside and across communities: Erdős–Rényi is the case of one.

Communities are runs of consecutive nodes, the larger ones first. Each kind of pair is walked in
order, and the gap to the next linked one is drawn from its geometric distribution (Batagelj and
Brandes, 2005). So the time goes with nodes + edges, and nothing is looked up or sorted.
"""

import math

import numpy as np
from numpy.typing import NDArray

from abc_netid.compiled import inlined, kernel
from abc_netid.streams import Stream, below, new_stream, uniform

ANY_COUNT = -1

_PAST_EVERY_PAIR = 2.0**60


@inlined
def _chance_and_room(pairs: int, p: float, count: int) -> tuple[float, int]:
    """The probability to walk with, and a bound that the links pass with a chance below 1e-20."""
    if count > 0:
        p = min(1.0, (count + 2.0 * math.sqrt(count) + 2.0) / pairs)
    elif count == 0:
        p = 0.0
    mean = p * pairs
    return p, min(pairs, int(mean + 10.0 * math.sqrt(mean) + 40.0))


@inlined
def _walk(
    out: NDArray[np.int32], nodes: int, communities: int, inside: bool, p: float, stream: Stream
) -> int:
    """Write each pair of one kind to `out` with probability p, and count them."""
    size, larger = nodes // communities, nodes % communities
    scale = 1.0 / math.log1p(-p)
    count, community, community_end = 0, 0, 0
    u, v, row_end = -1, -1, 0
    while count < len(out):
        gap = math.log(1.0 - uniform(stream)) * scale
        if not 0.0 <= gap < _PAST_EVERY_PAIR:
            break
        v += 1 + int(gap)
        while v >= row_end:
            u += 1
            if u == nodes:
                return count
            if u == community_end:
                community_end += size + (community < larger)
                community += 1
            v += (u + 1 if inside else community_end) - row_end
            row_end = community_end if inside else nodes
        out[count, 0], out[count, 1] = u, v
        count += 1
    return count


@kernel
def random_pairs(
    nodes: int,
    communities: int,
    pairs_inside: int,
    p_in: float,
    p_out: float,
    count_in: int,
    count_out: int,
    seed: int,
) -> NDArray[np.int32]:
    """Each kind of pair is linked with its probability or, unless it is ANY_COUNT, to its count.

    For a count, slightly too many pairs are linked and random ones dropped, which leaves every
    set of that size equally likely.
    """
    stream = new_stream(seed)
    p_in, room_in = _chance_and_room(pairs_inside, p_in, count_in)
    p_out, room_out = _chance_and_room(nodes * (nodes - 1) // 2 - pairs_inside, p_out, count_out)
    edges = np.empty((room_in + room_out, 2), np.int32)
    filled = 0
    for inside, p, room, count in (
        (True, p_in, room_in, count_in),
        (False, p_out, room_out, count_out),
    ):
        out = edges[filled : filled + room]
        found = -1
        while found < max(count, 0):
            found = _walk(out, nodes, communities, inside, p, stream)
        while found > count >= 0:
            dropped = below(stream, found)
            found -= 1
            out[dropped, 0], out[dropped, 1] = out[found, 0], out[found, 1]
        filled += found
    return edges[:filled]
