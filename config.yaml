# yaml-language-server: $schema=config.schema.json
# The shipped studies. Swap a value, and only what depends on it runs again.
# Every key is explained in docs/config.md.
seed: 0

studies:
  # Lieder, Griffiths and Goodman (2012), figures 1 to 4.
  burn_in:
    kind: tradeoff
    prior_sd: 1
    likelihood_sd: 1    # the paper does not state this
    proposal_sd: 1      # nor this
    distances: [1, 2, 3, 4, 5]
    cost_ratios: {from: 0.001, to: 1, count: 200, log: true}
