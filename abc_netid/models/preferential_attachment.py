"""Preferential attachment with any exponent."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from abc_netid.compiled import kernel
from abc_netid.graph import Graph
from abc_netid.models.base import EDGES, Model, Parameter, Values
from abc_netid.models.hazards import CERTAIN, exponential
from abc_netid.models.sum_tree import draw_item, new_tree, set_weight, total_weight, weight_of
from abc_netid.streams import below, new_stream


@kernel
def _grow(
    nodes: int, m: int, edges: int, gamma: float, offset: float, seed: int
) -> NDArray[np.int32]:
    """Each node brings m links, and random ones bring one more, to make `edges` in all.

    Targets come from a sum tree. One that is heavy, or drawn twice, leaves it until the new node is
    done, so m links take at most 2m draws. Up to m hubs that outweigh the whole tree stay out of
    it: weighted draws come in the order of exponential clocks, so each hub just races the tree.
    """
    stream = new_stream(seed)
    pairs = np.empty((edges, 2), np.int32)
    degree = np.zeros(nodes, np.uint32)
    chosen_by = np.zeros(nodes, np.int32)
    tree = new_tree(nodes)
    hubs, n_hubs = np.empty(m, np.int32), 0
    # Centred on 1, the weights stay within a float for every gamma and offset in range.
    centre = 1.0 / (math.sqrt(1.0 + offset) * math.sqrt(nodes + offset))
    weights = np.empty(nodes + 1)  # by degree, filled as far as needed
    known = m + 1
    for d in range(1, known + 1):
        weights[d] = ((d + offset) * centre) ** gamma

    for node in range(m + 1):
        degree[node] = 1 if node else m
        set_weight(tree, node, weights[degree[node]])
        if node:
            pairs[node - 1, 0], pairs[node - 1, 1] = 0, node
    count, spare = m, edges - m * (nodes - m)
    for node in range(m + 1, nodes):
        links = m + (spare > 0 and below(stream, nodes - node) < spare)
        spare -= links - m
        end = count + links

        tree_time, losers = exponential(stream) / total_weight(tree) if n_hubs else 0.0, 0
        for place in range(n_hubs):
            hazard = weights[degree[hubs[place]]] * tree_time
            if hazard > CERTAIN or exponential(stream) < hazard:
                pairs[count, 0], pairs[count, 1] = hubs[place], node
                count += 1
            else:
                hubs[losers] = hubs[place]
                losers += 1
        while count < end:
            target = draw_item(tree, stream)
            while losers:  # the tree has had its turn; clocks have no memory, so these rejoin it
                losers -= 1
                set_weight(tree, hubs[losers], weights[degree[hubs[losers]]])
            repeated = chosen_by[target] == node
            if not repeated:
                chosen_by[target] = node
                pairs[count, 0], pairs[count, 1] = target, node
                count += 1
            if count < end and (repeated or 4.0 * weight_of(tree, target) > total_weight(tree)):
                set_weight(tree, target, 0.0)

        n_hubs, hub_weight = 0, node * weights[m]
        for edge in range(end - links, end):
            target = pairs[edge, 0]
            degree[target] += 1
            if degree[target] > known:
                known += 1
                weights[known] = ((known + offset) * centre) ** gamma
            weight = weights[degree[target]]
            if weight > hub_weight and n_hubs < m:
                hubs[n_hubs], weight = target, 0.0
                n_hubs += 1
            if weight != weight_of(tree, target):
                set_weight(tree, target, weight)
        degree[node] = links
        set_weight(tree, node, weights[links])
    return pairs


def _largest_m(nodes: int, edges: int) -> int:
    """The largest m up to nodes / 2 whose m (nodes - m) edges are no more than `edges`."""
    m = (nodes - math.isqrt(nodes * nodes - 4 * edges)) // 2
    return m if m * (nodes - m) <= edges else m - 1


class PreferentialAttachment(Model):
    """Barabási and Albert (1999), with the exponent of Krapivsky, Redner and Leyvraz (2000).

    Growth starts from a star on m + 1 nodes. The time goes with edges × log(nodes) for any gamma.
    """

    name = "preferential_attachment"
    rule = "Each new node links to m older ones, in proportion to (degree + offset)^gamma."
    parameters = (
        Parameter("gamma", "real", "the pull of degree", -50, 50, "uniform on [0, 2]", usual=1.0),
        Parameter(
            "m", "integer", "the links of each new node", 1, default_prior="follows from edges"
        ),
        Parameter("offset", "real", "what is added to each degree", -0.99, default_prior="0"),
        EDGES,
    )
    density_parameters = frozenset({"m"})
    connected = True

    def generate(self, nodes: int, seed: int, values: Values) -> Graph:
        edges = self.edge_count(nodes, seed, values)
        m = int(values["m"]) if "m" in values else _largest_m(nodes, edges)
        if edges == 0:
            return Graph(nodes)
        gamma, offset = float(values["gamma"]), float(values["offset"])
        return Graph.trusted(nodes, _grow(nodes, m, edges, gamma, offset, seed))

    def edge_count(self, nodes: int, seed: int, values: Values) -> int:
        return int(self.expected_edges(nodes, values))

    def defaults(self, nodes: int, edges: int, given: Values, alone: bool) -> dict[str, Any]:
        usual = {"gamma": {"uniform": [0, 2]}, "offset": 0}
        return {name: value for name, value in usual.items() if name not in given}

    def expected_edges(self, nodes: int, values: Values) -> Any:
        return values["m"] * (nodes - values["m"]) if "m" in values else values["edges"]

    def edge_range(self, nodes: int) -> tuple[int, int]:
        return nodes - 1, nodes * nodes // 4

    def requirements(self, nodes: int, values: Values) -> dict[str, Any]:
        if "m" not in values:
            return {}
        return {f"m must be less than the {nodes:,} nodes": values["m"] < nodes}
