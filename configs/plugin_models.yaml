# Three plug-in models against a built-in one. They are plain Python, so the budget is small.
network: {builtin: karate_club}
plugins:
  - ../models/duplication_divergence.py
  - ../models/extended_barabasi_albert.py
  - ../models/random_geometric.py
models: [preferential_attachment, duplication_divergence, extended_barabasi_albert, random_geometric]
sampler: {particles: 500, min_acceptance_rate: 0.05}
seed: 1
