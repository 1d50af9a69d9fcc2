"""The exact distribution of each model on a few nodes, from its rule as the docs state it.

A distribution maps a graph, which is a frozenset of sorted pairs, to its probability.
"""

import math
from collections import Counter, defaultdict
from itertools import combinations, permutations

import networkx as nx
from scipy import stats


def pair(u, v):
    return (min(u, v), max(u, v))


def as_key(graph):
    return frozenset(map(tuple, graph.edges.tolist()))


def fit_p_value(draws, exact):
    """Pearson's test, with the rare outcomes pooled; 0 if an impossible one was drawn."""
    counts = Counter(draws)
    if any(exact.get(outcome, 0) == 0 for outcome in counts):
        return 0.0
    total = counts.total()
    cells, seen, expected = [], 0, 0.0
    for outcome in sorted(exact, key=exact.get):
        seen, expected = seen + counts[outcome], expected + total * exact[outcome]
        if expected >= 5:
            cells.append((seen, expected))
            seen, expected = 0, 0.0
    statistic = sum((seen - expected) ** 2 / expected for seen, expected in cells)
    return stats.chi2.sf(statistic, len(cells) - 1) if len(cells) > 1 else 1.0


def step(distribution, outcomes):
    """Move each state on by `outcomes(state)`, which yields (state, probability)."""
    moved = defaultdict(float)
    for state, before in distribution.items():
        for after, chance in outcomes(state):
            if chance:
                moved[after] += before * chance
    return dict(moved)


def any_of(items, count):
    chosen = list(combinations(items, count))
    return {frozenset(each): 1 / len(chosen) for each in chosen}


def independent_pairs(nodes, chance_of):
    graphs = {frozenset(): 1.0}
    for edge in combinations(range(nodes), 2):
        p = chance_of(*edge)
        graphs = step(graphs, lambda g, edge=edge, p=p: [(g | {edge}, p), (g, 1 - p)])
    return graphs


def counted_pairs(blocks, inside, across):
    pairs = list(combinations(range(len(blocks)), 2))
    within = any_of([(u, v) for u, v in pairs if blocks[u] == blocks[v]], inside)
    between = any_of([(u, v) for u, v in pairs if blocks[u] != blocks[v]], across)
    return step(within, lambda g: [(g | other, p) for other, p in between.items()])


def preferential_attachment(nodes, m, gamma, offset=0, spare=0):
    def attach(graph, node, links):
        degree = Counter(end for edge in graph for end in edge)
        weight = {old: (degree[old] + offset) ** gamma for old in range(node)}
        for targets in permutations(range(node), links):
            chance = math.prod(
                weight[target] / sum(weight[old] for old in weight if old not in targets[:place])
                for place, target in enumerate(targets)
            )
            yield graph | {(target, node) for target in targets}, chance

    def grow(generous):
        graphs = {frozenset((0, leaf) for leaf in range(1, m + 1)): 1.0}
        for node in range(m + 1, nodes):
            graphs = step(graphs, lambda g, node=node: attach(g, node, m + (node in generous)))
        return graphs.items()

    return step(any_of(range(m + 1, nodes), spare), grow)


def watts_strogatz(nodes, edges, p):
    def rewire(graph, u, v):
        free = [w for w in range(nodes) if w != u and pair(u, w) not in graph]
        yield graph, 1 - p if free else 1
        for w in free:
            yield graph - {pair(u, v)} | {pair(u, w)}, p / len(free)

    def rewired(ring):
        graphs = {frozenset(pair(u, v) for u, v in ring): 1.0}
        for u, v in ring:
            graphs = step(graphs, lambda g, u=u, v=v: rewire(g, u, v))
        return graphs.items()

    shells, part = divmod(edges, nodes)
    full = [(u, (u + s) % nodes) for s in range(1, shells + 1) for u in range(nodes)]
    starts = range(nodes // 2 if 2 * (shells + 1) == nodes else nodes)
    last = any_of([(u, (u + shells + 1) % nodes) for u in starts], part)
    return step(last, lambda chosen: rewired(full + sorted(chosen)))


def action_scores(graph, node, action):
    """The score of each non-neighbour in a networkx graph; all 1 where all would be 0."""
    targets = list(nx.non_neighbors(graph, node))
    pairs = [(node, target) for target in targets]
    score = {
        "degree": lambda: graph.degree,
        "neighbour_degree": lambda: nx.average_neighbor_degree(graph),
        "pagerank": lambda: nx.pagerank(graph),
        "betweenness": lambda: nx.betweenness_centrality(graph),
        "triadic_closure": lambda: {v: len(nx.common_neighbors(graph, u, v)) > 0 for u, v in pairs},
        "inverse_log_weighted": lambda: {v: s for _, v, s in nx.adamic_adar_index(graph, pairs)},
        "jaccard": lambda: {v: s for _, v, s in nx.jaccard_coefficient(graph, pairs)},
    }[action]()
    any_score = any(score[target] for target in targets)
    return {target: score[target] if any_score else 1 for target in targets}


def action_links(graph, node, action):
    scores = action_scores(graph, node, action)
    total = sum(scores.values())
    return {pair(node, target): score / total for target, score in scores.items()}


def action_based(nodes, edges, mixes, start=()):
    """`mixes` has a mapping from action to share for each node, and is dealt out at random."""

    def act(state):
        graph, waiting, dealt = state
        if len(graph) == edges:
            yield (graph, None, None), 1
            return
        current = nx.empty_graph(nodes)
        current.add_edges_from(graph)
        waiting = waiting or frozenset(range(nodes))
        for node in waiting:
            for action, share in mixes[dealt[node]].items():
                links = {} if action == "none" else action_links(current, node, action)
                for after, chance in [(graph | {e}, p) for e, p in links.items()] or [(graph, 1)]:
                    yield (after, waiting - {node}, dealt), share * chance / len(waiting)

    deals = set(permutations(mixes.index(mix) for mix in mixes))
    states = {(frozenset(start), None, dealt): 1 / len(deals) for dealt in deals}
    known = {}
    while sum(p for (graph, _, _), p in states.items() if len(graph) < edges) > 1e-6:
        known |= {state: list(act(state)) for state in states if state not in known}
        states = step(states, known.get)
    return step(states, lambda state: [(state[0], len(state[0]) == edges)])


def run_action_based(nodes, edges, mix, rng):
    """One graph the straightforward way, with a `random.Random`."""
    graph, order, made = nx.empty_graph(nodes), list(range(nodes)), 0
    while True:
        rng.shuffle(order)
        for node in order:
            if made == edges:
                return graph
            [action] = rng.choices(list(mix), list(mix.values()))
            if action != "none" and (scores := action_scores(graph, node, action)):
                graph.add_edge(node, *rng.choices(list(scores), list(scores.values())))
                made += 1
