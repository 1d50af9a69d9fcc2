"""The authors' moves, and their rule of acceptance, against exact probabilities."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy.stats import chisquare

import abc_netid as an
from abc_netid.models.guided import growth
from abc_netid.models.guided.distances import distances_of
from abc_netid.models.guided.draft import draft_of
from abc_netid.models.guided.target import target_of

START = nx.Graph([(0, 1), (1, 2), (2, 3), (1, 4), (1, 5)])
NEW, NODES, EDGES, RADIUS = 6, 8, 10, 4
AIM = an.signature(nx.Graph([*nx.cycle_graph(NODES).edges, (0, 4), (0, 2)]), RADIUS)


def proposals(move):
    """The chance of each new edge, by the rule as written, before it is judged."""
    weights = {
        "degree": dict(START.degree),
        "neighbour_degree": nx.average_neighbor_degree(START),
    }.get(move, dict.fromkeys(START, 1))
    chances = Counter()
    for u in START:
        if move == "triangle":
            ends = [
                (v, 1 / START.degree[u] / (START.degree[w] - 1))
                for w in START[u]
                for v in START[w]
                if v != u
            ]
        else:
            ends = [(min(v, NEW), 1 / NODES) for v in range(NODES)]
        for v, chance in ends:
            if u != v and not START.has_edge(u, v):
                chances[min(u, v), max(u, v)] += weights[u] * chance
    return chances


def gap_of(edges):
    return np.abs(an.signature(nx.Graph(edges), RADIUS).dimension - AIM.dimension)[1:].max()


def next_edges(move, beta, draws=2000):
    target = target_of(NODES, EDGES, AIM.dimension, AIM.inner_radius)
    mix, found = np.eye(4)[growth.MOVE_NAMES.index(move)], Counter()
    for seed in range(draws):
        draft = draft_of(NODES, np.array(START.edges, np.int32))
        draft = draft._replace(pairs=np.resize(draft.pairs, (EDGES, 2)))
        growth.grow(draft, distances_of(draft, RADIUS), target, beta, mix, NEW, NODES, 5, 6, seed)
        found[tuple(sorted(draft.pairs[5].tolist()))] += 1
    return found


def p_value(found, chances):
    if set(found) - set(chances):
        return 0.0
    expected = np.array(list(chances.values()))
    return chisquare([found[e] for e in chances], expected * found.total() / expected.sum()).pvalue


@pytest.mark.parametrize("move", growth.MOVE_NAMES)
def test_a_move_proposes_by_its_own_rule_and_by_no_other(move):
    found = next_edges(move, 0.0)
    for rule in growth.MOVE_NAMES:
        assert (p_value(found, proposals(rule)) > 0.001) == (rule == move)


def test_edges_are_accepted_by_the_metropolis_rule():
    found, before = next_edges("uniform", 15.0), gap_of(START.edges)
    for beta in (5.0, 15.0, 45.0):
        chances = {
            edge: chance * min(1, np.exp(-beta * (gap_of([*START.edges, edge]) - before)))
            for edge, chance in proposals("uniform").items()
        }
        assert (p_value(found, chances) > 0.001) == (beta == 15.0)


@pytest.mark.parametrize("beta", [0, 1e9])
@pytest.mark.parametrize("move", growth.MOVE_NAMES)
def test_growth_never_stops_short(move, beta):
    like = nx.karate_club_graph()
    twin = an.generate("signature_guided", like=like, beta=beta, mix={move: 1}, seed=1)
    assert (twin.n_nodes, len(twin.edges)) == (34, 78)
    assert not twin.components().any()
