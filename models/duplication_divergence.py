"""Duplication and divergence, a model of protein networks (Ispolatov, Krapivsky, Yuryev, 2005)."""

import numpy as np

import abc_netid as an


@an.model(priors={"p": {"uniform": [0.05, 0.8]}}, ranges={"p": (0.001, 1)}, connected=True)
def duplication_divergence(nodes: int, rng: np.random.Generator, p: float) -> list[tuple[int, int]]:
    """Each new node copies a random one, and keeps each of its links with probability p.

    A copy that keeps no link is thrown away.
    """
    neighbours = [[1], [0]]
    while len(neighbours) < nodes:
        original = neighbours[int(rng.random() * len(neighbours))]
        kept = [neighbour for neighbour in original if rng.random() < p]
        if kept:
            for neighbour in kept:
                neighbours[neighbour].append(len(neighbours))
            neighbours.append(kept)
    return [(u, v) for u, own in enumerate(neighbours) for v in own if u < v]
