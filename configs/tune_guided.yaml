# Which beta and mix of moves bring the authors' growth nearest to a network's signature?
# The model sees that signature, so this is tuning and not inference: see docs/guided.md.
network: {builtin: les_miserables}
models:
  signature_guided:
    beta: {log_uniform: [10, 100000]}
    mix: {dirichlet: 1}
sampler:
  particles: 200
  max_simulations: 4000
seed: 1
