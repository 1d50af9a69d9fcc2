# No `models`, so no inference: how the signature and the clustering change with rewiring.
#     abc-netid sweep configs/sweep_signature.yaml
network: {model: watts_strogatz, nodes: 1000}
summaries:
  signature: {max_radius: 30}
  clustering: {}
replicates: 100
seed: 1
sweep:
  network.parameters.k: [4, 8]
  network.parameters.p: {first: 0.001, last: 1, count: 7, scale: log}
