"""The classical summaries against igraph, on one thread, with both graphs already built."""

import igraph
import networkx as nx
import numpy as np
from timing import NETWORKS, best_seconds, print_table

import abc_netid as an
from abc_netid.summaries import BUILT_IN

PEERS = {
    "degrees": lambda graph: graph.degree(),
    "clustering": lambda graph: graph.transitivity_undirected(),
    "diameter": lambda graph: graph.diameter(),
    "modularity": lambda graph: graph.community_multilevel(),
}
# igraph's diameter searches from every node, which takes minutes past this size.
MOST_NODES_FOR_DIAMETER = 10_000


def networks():
    yield "Erdős–Rényi, 1,000 nodes", an.as_graph(nx.gnm_random_graph(1000, 3000, seed=1))
    yield "Preferential attachment, 1,000", an.as_graph(nx.barabasi_albert_graph(1000, 3, seed=1))
    yield "Watts–Strogatz, 1,000", an.as_graph(nx.watts_strogatz_graph(1000, 4, 0.01, seed=1))
    yield "Erdős–Rényi, 10,000", an.as_graph(nx.gnm_random_graph(10_000, 50_000, seed=1))
    if NETWORKS.is_dir():
        yield "Power grid", an.read_network(NETWORKS / "power.gml")
        yield "Enron", an.read_network(NETWORKS / "email-Enron.txt.gz")


def seconds(summary, graph):
    summary(graph, 1)
    return best_seconds(lambda: summary(graph, 1), budget=0.2)


def speed_up(name, ours, graph):
    if name == "diameter" and graph.n_nodes > MOST_NODES_FOR_DIAMETER:
        return "not run"
    peer = igraph.Graph(graph.n_nodes, graph.edges.tolist())
    return f"{best_seconds(lambda: PEERS[name](peer), budget=0.2) / ours:.1f}×"


def rows():
    for label, graph in networks():
        times = {name: seconds(kind.for_network(graph), graph) for name, kind in BUILT_IN.items()}
        share = 299 * np.sum([times[name] for name in PEERS]) / (50_000 * times["signature"])
        yield label, *(speed_up(name, times[name], graph) for name in PEERS), f"{share:.1%}"


if __name__ == "__main__":
    print_table(["Network", *PEERS, "All four on 299 graphs, over 50,000 signatures"], rows())
