"""The exact 2,000-iteration trace against 100,000 sampled chains, in CPU time."""

import time
from itertools import islice

import numpy as np

from biaslab.chains.gaussian import trace
from biaslab.chains.sampler import normal_log_density, walk

ANCHOR, MEAN, SD, PROPOSAL_SD, ITERATIONS, CHAINS = 365, 687, 200, 10, 2000, 100_000

start = time.process_time()
exact = trace(ANCHOR, MEAN, SD, PROPOSAL_SD, ITERATIONS)
exact_seconds = time.process_time() - start

start = time.process_time()
chains = walk(
    normal_log_density(MEAN, SD), np.full(CHAINS, ANCHOR), PROPOSAL_SD, np.random.default_rng(0)
)
means = np.array([states.mean() for states in islice(chains, ITERATIONS + 1)])
sampled_seconds = time.process_time() - start

print(f"exact (mean and error)      {exact_seconds:7.3f} s")
print(f"sampled (mean only)         {sampled_seconds:7.3f} s")
print(f"ratio                       {sampled_seconds / exact_seconds:7.1f}")
print(f"largest gap between means   {np.abs(means - exact.mean).max() / SD:7.4f} SD")
