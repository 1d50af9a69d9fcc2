# Recover the rewiring probability from a network of known truth.
network: {model: watts_strogatz, nodes: 1000, parameters: {k: 4, p: 0.05}, seed: 7}
models:
  watts_strogatz: {p: {log_uniform: [0.001, 1]}}
seed: 1
