# Recover both link probabilities of 20 communities of 30 nodes.
network:
  model: planted_partition
  nodes: 600
  parameters: {communities: 20, p_in: 0.2, p_out: 0.002}
  seed: 7
models:
  planted_partition: {communities: 20, p_in: {uniform: [0.05, 0.5]}, p_out: {uniform: [0.0002, 0.01]}}
seed: 1
