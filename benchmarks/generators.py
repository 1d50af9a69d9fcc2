"""Each generator against igraph's, and action_based against a plain networkx version.

Ours is timed through `an.generate` with a new seed each time, and builds its adjacency arrays,
as igraph does. igraph gets its own random numbers, which are faster than its default of Python's.
"""

import itertools
import random
import sys
from functools import partial
from pathlib import Path

import igraph
from timing import best_seconds, print_table

import abc_netid as an
from abc_netid.models.action_based.model import DEFAULT_ACTIONS

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from oracles.generators import run_action_based

SEEDS = itertools.count()


def our_seconds(model, nodes, **parameters):
    def call():
        return an.generate(model, nodes, seed=next(SEEDS), **parameters).csr

    call()
    return best_seconds(call, budget=0.4)


def igraph_generator(model, nodes, values):
    """igraph's call for the same model, if it has one."""
    peer = igraph.Graph
    match model, values:
        case "erdos_renyi", {"p": p}:
            return partial(peer.Erdos_Renyi, nodes, p=p)
        case "erdos_renyi", {"edges": edges}:
            return partial(peer.Erdos_Renyi, nodes, m=edges)
        case "preferential_attachment", {"m": m, "gamma": gamma}:
            return partial(peer.Barabasi, nodes, m, power=gamma, implementation="psumtree")
        case "watts_strogatz", {"k": k, "p": moved}:
            # igraph moves each end with the probability, so this leaves as many edges in place.
            return partial(peer.Watts_Strogatz, 1, nodes, k // 2, 1 - (1 - moved) ** 0.5)
        case "planted_partition", {"communities": count, "p_in": p_in, "p_out": p_out}:
            chances = [[p_in if i == j else p_out for j in range(count)] for i in range(count)]
            return partial(peer.SBM, pref_matrix=chances, block_sizes=[nodes // count] * count)
    return None


def classical_cases(nodes):
    yield "erdos_renyi", {"p": 5 / nodes}
    yield "erdos_renyi", {"edges": 3 * nodes}
    for m, gamma in [(3, 0), (3, 1), (3, 1.5), (3, 2), (3, 10), (1, 1), (1, 2), (10, 2)]:
        yield "preferential_attachment", {"m": m, "gamma": gamma}
    for moved in (0.01, 0.1, 1):
        yield "watts_strogatz", {"k": 6, "p": moved}
    yield "planted_partition", {"communities": 10, "p_in": 40 / nodes, "p_out": 2 / nodes}


def against_igraph():
    igraph.set_random_number_generator(None)
    for nodes in (1000, 100_000):
        for model, parameters in classical_cases(nodes):
            peer = igraph_generator(model, nodes, parameters)
            ratio = best_seconds(peer, budget=0.4) / our_seconds(model, nodes, **parameters)
            values = ", ".join(f"{name} = {value:g}" for name, value in parameters.items())
            yield f"`{model}`", values, f"{nodes:,}", f"{ratio:.1f}×"


def growth_with_size():
    for gamma in (-50, 0, 1, 2, 50):
        small, large = (
            our_seconds("preferential_attachment", nodes, m=3, gamma=gamma)
            for nodes in (10_000, 100_000)
        )
        yield f"`preferential_attachment`, gamma = {gamma}", "10,000", f"{large / small:.1f}×"
    small, large = (our_seconds("action_based", n, edges=3 * n) for n in (1000, 10_000))
    yield "`action_based`", "1,000", f"{large / small:.1f}×"


def against_networkx():
    mix = dict.fromkeys(DEFAULT_ACTIONS, 1)
    plain = best_seconds(lambda: run_action_based(1000, 3000, mix, random.Random(1)))
    ratio = plain / our_seconds("action_based", 1000, edges=3000)
    yield "`action_based`, 1,000 nodes, 3,000 edges", f"{ratio:,.0f}×"


if __name__ == "__main__":
    print_table(["Model", "Parameters", "Nodes", "Speed against igraph"], against_igraph())
    print_table(["Model", "From nodes", "Cost of ten times the size"], growth_with_size())
    print_table(["Model", "Speed against networkx"], against_networkx())
