# Recover the attachment exponent from a network of known truth.
network: {model: preferential_attachment, nodes: 1000, parameters: {m: 2, gamma: 1.2}, seed: 7}
models:
  preferential_attachment: {gamma: {uniform: [0, 2]}}
seed: 1
