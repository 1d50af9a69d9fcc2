"""Ball counts estimated from a sample of source nodes.

Ball sizes differ enormously where there are hubs, so a uniform sample is of little use. Nodes are
ranked by their walks of three steps, which foretell a ball's growth far better than degree does,
and the ranking is cut into strata that are narrow at both ends. Two nodes are drawn from each: the
fewest that give an unbiased variance. The topmost strata hold only two, so the largest hubs are
always in. Only the growth past the last exact count is estimated, so the counts never fall.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from abc_netid.compiled import inlined, kernel
from abc_netid.graph import Graph
from abc_netid.streams import below, new_stream
from abc_netid.summaries.ball_counts import extended, growing_sizes
from abc_netid.summaries.search.bounds import UNBOUNDED, Bounds
from abc_netid.summaries.search.pairs import count_pairs_within_two
from abc_netid.summaries.search.tiles import Nodes, degree

# The shares of the strata that go to hubs, in proportion to walks, and to the fringe, in proportion
# to 1 / √walks. The first decide the small radii and the second the large. The rest go evenly.
_TO_HUBS, _TO_FRINGE = 0.4, 0.35
# A positive float32 sorts as its bits do. Dropping these leaves 16 ranks to each doubling.
_DROPPED_BITS = 19
# C(2) is counted exactly in this many steps for each node and end of an edge, or in this many in
# all.
_AFFORDABLE_STEPS, _AFFORDABLE_IN_ALL = 200, 2e8


@dataclass(frozen=True)
class Sample:
    """Ball sizes around sampled sources; each two columns are a stratum."""

    exact: NDArray[np.float64]  # C(0), C(1) and perhaps C(2)
    sizes: NDArray[np.uint32]  # a row for each radius, as far as any ball grows
    weights: NDArray[np.float64]  # the nodes that each source stands for

    def counts(self) -> NDArray[np.float64]:
        """C(0), C(1), ..., as far as it grows."""
        estimated = self.exact[-1] + np.einsum("rs,s->r", self._growth()[1:], self.weights)
        counts = np.concatenate([self.exact, estimated])
        return counts[: counts.argmax() + 1]

    def variance(self, inner: NDArray[np.int64]) -> NDArray[np.float64]:
        """The sampling variance of ln(C(R) / C(r)) at R = 1, 2, ..., to first order.

        Where a few strata give most of it, it is itself uncertain. So it is widened until 1.96
        errors are Student's 95% interval, with Satterthwaite's degrees of freedom.
        """
        growth, last_exact = self._growth(), len(self.exact) - 1
        gaps = growth[:, ::2].astype(np.float64) - growth[:, 1::2]
        gaps /= extended(self.counts(), last_exact + len(gaps))[last_exact:, None]
        growing = inner[inner < len(self.sizes)]
        radii = np.arange(1, len(growing) + 1), growing
        at_outer, at_inner = (gaps.take(r - last_exact, 0, mode="clip") for r in radii)
        weights = self.weights[::2]
        by_stratum = (at_outer - at_inner) ** 2 * (weights * (weights - 1))
        variance = by_stratum.sum(axis=1)
        per_freedom = np.square(by_stratum / np.where(variance, variance, 1)[:, None]).sum(axis=1)
        student_over_normal = 1 + 1.21 * per_freedom + 1.44 * per_freedom**2  # Cornish–Fisher
        return np.pad(variance * student_over_normal**2, (0, len(inner) - len(growing)))

    def _growth(self) -> NDArray[np.uint32]:
        sizes = self.sizes[min(len(self.exact), len(self.sizes)) - 1 :]
        return sizes - sizes[0]


def sample_balls(
    graph: Graph,
    n_sources: int,
    max_radius: int,
    seed: int,
    threads: int | None = None,
    *,
    exact_second: bool = False,
    bounds: Bounds = UNBOUNDED,
) -> Sample | None:
    """Search from an even number of sources, or from fewer if fewer nodes have neighbours.

    `exact_second` counts C(2) exactly, where that is affordable. Without it, the result may be None
    if a count is outside `bounds`.
    """
    sources, weights = draw_sources(*graph.csr, n_sources, seed)
    sizes = growing_sizes(graph, sources, max_radius, threads, weights, bounds)
    if not len(sizes):
        return None
    exact = [graph.n_nodes, graph.n_nodes + 2 * graph.n_edges]
    if exact_second and max_radius > 1:
        steps = np.square(graph.degrees).sum()
        if steps <= max(_AFFORDABLE_STEPS * exact[1], _AFFORDABLE_IN_ALL):
            exact.append(count_pairs_within_two(*graph.csr))
    return Sample(np.array(exact, np.float64), sizes, weights)


@inlined
def _walks(indptr: Nodes, indices: Nodes) -> NDArray[np.float32]:
    """The walks of three steps from each node."""
    n_nodes = len(indptr) - 1
    walks, longer = np.empty(n_nodes, np.float32), np.empty(n_nodes, np.float32)
    for node in range(n_nodes):
        walks[node] = degree(indptr, np.uint32(node))
    for _ in range(2):
        for node in range(n_nodes):
            onward = np.float32(0)
            for slot in range(indptr[node], indptr[node + 1]):
                onward += walks[indices[slot]]
            longer[node] = onward
        walks, longer = longer, walks
    return walks


@inlined
def _ranked(walks: NDArray[np.float32]) -> Nodes:
    """The nodes that have any walks, from most to fewest, by a counting sort."""
    ranks, places = walks.view(np.uint32), np.zeros(2 ** (31 - _DROPPED_BITS), np.uint32)
    for node in range(len(walks)):
        places[ranks[node] >> np.uint32(_DROPPED_BITS)] += 1
    listed = 0
    for rank in range(len(places) - 1, -1, -1):
        places[rank], listed = listed, listed + places[rank]
    ranked, linked = np.empty(len(walks), np.uint32), np.int64(places[0])
    for node in range(len(walks)):
        place = ranks[node] >> np.uint32(_DROPPED_BITS)
        ranked[places[place]] = node
        places[place] += 1
    return ranked[:linked]


@kernel
def draw_sources(
    indptr: Nodes, indices: Nodes, n_sources: int, seed: int
) -> tuple[Nodes, NDArray[np.float64]]:
    """Two sources from each stratum, and their weights. Isolated nodes add nothing, and are out."""
    walks = _walks(indptr, indices)
    ranked, stream = _ranked(walks), new_stream(seed)
    all_walks = all_fringe = 0.0
    for node in ranked:
        all_walks += walks[node]
        all_fringe += 1 / math.sqrt(walks[node])
    per_walk, per_fringe = _TO_HUBS / all_walks, _TO_FRINGE / all_fringe
    per_node = (1 - _TO_HUBS - _TO_FRINGE) / len(ranked)

    n_sources = min(n_sources, len(ranked) // 2 * 2)
    sources, weights = np.empty(n_sources, np.uint32), np.empty(n_sources)
    start, mass_left = 0, 1.0
    for drawn in range(0, n_sources, 2):
        later = n_sources - drawn - 2
        stop, goal = start, mass_left * later / (later + 2)
        while stop < len(ranked) - later and (stop < start + 2 or mass_left > goal or not later):
            own = walks[ranked[stop]]
            mass_left -= per_node + per_walk * own + per_fringe / math.sqrt(own)
            stop += 1
        size = stop - start
        one = below(stream, size)
        other = (one + 1 + below(stream, size - 1)) % size
        sources[drawn], sources[drawn + 1] = ranked[start + one], ranked[start + other]
        weights[drawn] = weights[drawn + 1] = size / 2
        start = stop
    return sources, weights
