# Recover p from a network of known truth. `abc-netid calibrate` repeats this over the whole prior.
network: {model: erdos_renyi, nodes: 1000, parameters: {p: 0.005}, seed: 7}
models:
  erdos_renyi: {p: {uniform: [0.0005, 0.02]}}
seed: 1
