"""How often the bands of a sampled optimum hold the exact one, in one dimension."""

from itertools import product

import numpy as np
import pandas as pd

from biaslab.studies.hard_problems import curves
from biaslab.studies.hard_problems.optimum import best_stop
from biaslab.studies.hard_problems.shapes import BELIEFS, Scores

ANCHOR, LAST, CHAINS, RUNS = 3.0, 400, 2000, 40
PRICES = np.geomspace(0.0003, 0.3, 10)
CLOSED = np.zeros(len(PRICES), dtype=bool)

rng = np.random.default_rng(0)
every, some = np.arange(LAST + 1), curves.checkpoints(LAST)
rows = []
# A small step makes one dimension as slow as about ten.
for (shape, belief), step in product(BELIEFS.items(), (2.38, 0.4)):
    scores = Scores(belief, 1.0)
    exact = curves.exact_means(belief, scores, ANCHOR, step, LAST)
    truths = [best_stop(every, losses, exact[0], PRICES, CLOSED) for losses in exact[1:]]
    for _ in range(RUNS):
        means = curves.sampled_means(belief, scores, np.full((CHAINS, 1), ANCHOR), step, some, rng)
        for truth, losses in zip(truths, means[1:], strict=True):
            found = best_stop(some, losses, means[0], PRICES, CLOSED)
            held = {
                f"{name} covered": np.mean(
                    (found[f"{name}_low"] <= truth[name] + 1e-9)
                    & (truth[name] <= found[f"{name}_high"] + 1e-9)
                )
                for name in ("iterations", "bias")
            }
            plain = (losses.mean(axis=0) + PRICES[:, None] * some).min(axis=1)
            errors = {
                "total loss error, plain minimum": np.mean(plain - truth["total_loss"]),
                "held out": np.mean(found["total_loss"] - truth["total_loss"]),
            }
            rows.append({"shape": shape, "step": step, **held, **errors})
print(pd.DataFrame(rows).groupby(["shape", "step"], sort=False).mean().round(4).to_string())
