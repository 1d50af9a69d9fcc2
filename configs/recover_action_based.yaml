# Recover a mix of three actions from a network of known truth.
network:
  model: action_based
  nodes: 500
  parameters:
    edges: 1500
    actions: [degree, triadic_closure, neighbour_degree]
    mix: [0.5, 0.35, 0.15]
  seed: 7
models:
  action_based: {actions: [degree, triadic_closure, neighbour_degree], mix: {dirichlet: 1}}
seed: 1
