# Two plug-in summaries in place of the signature, with a distance learned from them.
network: {model: watts_strogatz, nodes: 100, parameters: {k: 4, p: 0.1}, seed: 7}
plugins: [../summaries/portrait.py, ../summaries/eigenvalues.py]
models: [watts_strogatz]
summaries:
  portrait: {max_radius: 4}
  eigenvalues: {count: 5}
distance: learned
sampler: {particles: 500, min_acceptance_rate: 0.1}
seed: 1
