"""Every distance in a draft, and their histogram, kept right as edges come and go.

An edge (u, v) matters to a pair (x, y) only if x - u - v - y is a shortest path, and then it also
matters to (p, y), where p is one step from x towards u. So a search outwards from u hands each
node its parent's list of far ends y to thin out, and stops where the list is empty. The cost
follows the number of pairs that change, about N for a typical edge, and not N².
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from abc_netid.compiled import inlined, kernel, wide
from abc_netid.models.guided.draft import Draft, neighbour

LARGEST_RADIUS = 250  # a distance is one byte
CUT_PAIRS_PER_NODE = 256  # room for the largest cut
UNLIMITED = wide(2**62)

# What a visit to another row of the matrix costs, in the units of one pair.
_ROW_WORK = 16


class Distances(NamedTuple):
    """`shells[r]` counts the ordered pairs at distance r. Its last index, `far`, stands for every
    distance past the largest radius, in `matrix` too.
    """

    matrix: NDArray[np.uint8]
    shells: NDArray[np.int64]
    work: NDArray[np.int64]  # pairs looked at so far: a clock that is the same in every run
    ends: NDArray[np.uint16]  # scratch: the lists of far ends, back to back
    bounds: NDArray[np.int64]  # scratch: where each list starts
    queue: NDArray[np.int64]  # scratch: the nodes of a search
    marked: NDArray[np.bool_]  # scratch, by node


def distances_of(draft: Draft, max_radius: int) -> Distances:
    nodes, far = len(draft.degree), max_radius + 1
    matrix = np.full((nodes, nodes), far, np.uint8)
    np.fill_diagonal(matrix, 0)
    distances = Distances(
        matrix,
        shells=np.zeros(far + 1, np.int64),
        work=np.zeros(1, np.int64),
        ends=np.empty((max(far, CUT_PAIRS_PER_NODE) + 2) * nodes, np.uint16),
        bounds=np.zeros(max(far, nodes) + 3, np.int64),
        queue=np.empty(nodes, np.int64),
        marked=np.zeros(nodes, np.bool_),
    )
    _fill(draft, matrix, distances.shells)
    return distances


@kernel
def _fill(draft: Draft, matrix: NDArray[np.uint8], shells: NDArray[np.int64]) -> None:
    """Bellman-Ford on whole rows, which serves a vector register of sources at each instruction."""
    nodes = len(matrix)
    stale = np.ones(nodes, np.bool_)
    sweeps, settled = 0, False
    while not settled:
        sweeps, settled = sweeps + 1, True
        for turn in range(nodes):
            x = turn if sweeps % 2 else nodes - 1 - turn
            if not stale[x]:
                continue
            stale[x], row = False, matrix[x]
            for index in range(draft.degree[x]):
                w = neighbour(draft, x, index)
                other, fell = matrix[w], np.uint8(0)
                for y in range(nodes):
                    nearer = min(other[y], np.uint8(row[y] + 1))
                    fell = np.uint8(fell | (nearer ^ other[y]))
                    other[y] = nearer
                if fell:
                    stale[w], settled = True, False
    for x in range(nodes):
        row = matrix[x]
        for y in range(x):
            shells[row[y]] += 2
    shells[0] = nodes


@inlined
def _orient(distances: Distances, u: int, v: int, margin: int) -> tuple[int, int]:
    """Name as u the end with fewer nodes on its side, and list as the first far ends the nodes
    that are nearer to the other by more than `margin`. Few long lists are quicker than many short.
    """
    matrix, ends = distances.matrix, distances.ends
    to_u, to_v, balance = matrix[u], matrix[v], np.int32(0)
    for y in range(len(matrix)):
        lead = np.int16(np.int16(to_v[y]) - np.int16(to_u[y]))
        balance = np.int32(balance + np.int32(lead > margin) - np.int32(lead < -margin))
    if balance > 0:
        u, v, to_u, to_v = v, u, to_v, to_u
    count = np.uint64(0)
    for y in range(len(matrix)):
        ends[count] = y
        count += np.uint64(to_v[y] + margin < to_u[y])
    distances.bounds[1] = count
    distances.work[0] += len(matrix) // 2
    return u, v


@inlined
def _keep_shortened(
    ends: NDArray, kept: NDArray, row: NDArray, to_v: NDArray, via: int, slack: int
) -> int:
    """Copy to `kept` the ends y where via + to_v[y] < row[y] + slack, without a branch."""
    count = np.uint64(0)
    for index in range(len(ends)):
        y = ends[index]
        kept[count] = y
        count += np.uint64(via + to_v[y] < row[y] + slack)
    return wide(count)


@kernel
def link(
    draft: Draft, distances: Distances, u: int, v: int, shells: NDArray[np.int64], limit: int
) -> bool:
    """Move to their new place in `shells` the pairs that a new edge (u, v) would bring closer.

    Given the running `distances.shells`, this updates the matrix too; given a copy, it is a trial.
    A trial gives up, and returns False, once over `limit` pairs have changed.
    """
    matrix, ends, bounds = distances.matrix, distances.ends, distances.bounds
    seen, stack = distances.marked, distances.queue
    for_real = shells is distances.shells
    u, v = _orient(distances, u, v, 1)
    to_u, to_v = matrix[u], matrix[v]
    seen[:] = False
    stack[0], height = u, 1
    while height:
        # Depth first, so that only the lists of x's ancestors are kept, one for each depth.
        height -= 1
        x = stack[height]
        row, via = matrix[x], wide(to_u[x]) + 1
        inherited, kept = ends[bounds[via - 1] : bounds[via]], ends[bounds[via] :]
        count = _keep_shortened(inherited, kept, row, to_v, via, 0)
        bounds[via + 1] = bounds[via] + count
        distances.work[0] += _ROW_WORK + len(inherited) + count
        limit -= count
        if limit < 0:
            return False
        for index in range(count):
            y = kept[index]
            shells[row[y]] -= 2
            shells[np.uint64(via + to_v[y])] += 2
        if for_real:
            distances.work[0] += 3 * count
            for index in range(count):
                y = kept[index]
                row[y] = matrix[y, x] = via + to_v[y]
        for index in range(draft.degree[x]):
            w = neighbour(draft, x, index)
            if to_u[w] == via and to_v[w] > via + 1 and not seen[w]:
                seen[w], stack[height] = True, w
                height += 1
    return True


@inlined
def _forget(draft: Draft, distances: Distances, u: int, v: int, limit: int) -> tuple[int, bool]:
    """List the pairs whose every shortest path took the edge (u, v), and set them to `far` in the
    rows of u's side. Returns the number of rows, and whether the lists are complete.

    Rows come in order of distance from u, so a pair is lost if no neighbour still has a way.
    """
    matrix, ends, bounds = distances.matrix, distances.ends, distances.bounds
    seen, queue = distances.marked, distances.queue
    far, to_u, to_v = len(distances.shells) - 1, matrix[u], matrix[v]
    seen[:] = False
    queue[0], rows, parent = v, 0, 0
    while parent <= rows:
        p = queue[parent]
        via = wide(to_u[p]) + 2 if parent else 1
        inherited = ends[bounds[parent] : bounds[parent + 1]]
        for child in range(draft.degree[p] if parent else 1):
            x = neighbour(draft, p, child) if parent else u
            if to_u[x] != via - 1 or to_v[x] != via or seen[x]:
                continue
            seen[x] = True
            row, kept = matrix[x], ends[bounds[rows + 1] :]
            count = _keep_shortened(inherited, kept, row, to_v, via, 1)
            distances.work[0] += _ROW_WORK + len(inherited)
            for index in range(draft.degree[x]):
                w = neighbour(draft, x, index)
                if count and w != p:
                    distances.work[0] += _ROW_WORK + count
                    count = _keep_shortened(kept[:count], kept, matrix[w], to_v, via, 1)
            if count:
                for index in range(count):
                    row[kept[index]] = far
                rows += 1
                queue[rows], bounds[rows + 1] = x, bounds[rows] + count
                if bounds[rows + 1] - bounds[1] > limit:
                    return rows, False
        parent += 1
    return rows, True


@inlined
def _find_detours(draft: Draft, distances: Distances, rows: int) -> None:
    """Bellman-Ford on the forgotten pairs alone, sweeping inwards and outwards in turn."""
    matrix, bounds, stale = distances.matrix, distances.bounds, distances.marked
    sweeps, settled = 0, False
    while not settled:
        sweeps, settled = sweeps + 1, True
        for turn in range(rows):
            place = rows - turn if sweeps % 2 else turn + 1
            x = distances.queue[place]
            if not stale[x]:
                continue
            row, lost = matrix[x], distances.ends[bounds[place] : bounds[place + 1]]
            stale[x], fell = False, 0
            distances.work[0] += draft.degree[x] * len(lost)
            for index in range(draft.degree[x]):
                other = matrix[neighbour(draft, x, index)]
                for slot in range(len(lost)):
                    y = lost[slot]
                    nearer = min(row[y], np.uint8(other[y] + 1))
                    fell |= nearer ^ row[y]
                    row[y] = nearer
            if fell:
                settled = False
                for index in range(draft.degree[x]):
                    stale[neighbour(draft, x, index)] = True


@kernel
def cut(draft: Draft, distances: Distances, u: int, v: int, limit: int) -> int:
    """Update the distances for the edge (u, v), which the draft has just lost.

    Returns the end with the smaller side. If over `limit` pairs would change, it changes nothing
    and returns -1.
    """
    matrix, bounds, shells = distances.matrix, distances.bounds, distances.shells
    u, v = _orient(distances, u, v, 0)
    rows, complete = _forget(draft, distances, u, v, min(limit, CUT_PAIRS_PER_NODE * len(matrix)))
    if complete:
        _find_detours(draft, distances, rows)
    to_v = matrix[v]
    for place in range(1, rows + 1):
        x = distances.queue[place]
        row, lost = matrix[x], distances.ends[bounds[place] : bounds[place + 1]]
        via = wide(matrix[u, x]) + 1
        distances.work[0] += (4 if complete else 1) * len(lost)
        for slot in range(len(lost)):
            y = lost[slot]
            before = np.uint64(via + to_v[y])
            if complete:
                shells[before] -= 2
                shells[row[y]] += 2
                matrix[y, x] = row[y]
            else:
                row[y] = before
    return u if complete else -1
