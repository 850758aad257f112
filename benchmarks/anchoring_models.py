"""How often each model has the least held-out loss on each model's simulated data.

    python benchmarks/anchoring_models.py [RUNS]

Each run simulates one condition of 6 items and 50 people, with known beliefs.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

from biaslab.models.anchoring.built_in import BUILT_IN
from biaslab.studies.anchoring.comparison import compare_candidates, rival_candidates
from biaslab.studies.anchoring.policy import policies_of, stopping_table
from biaslab.studies.anchoring.traces import trace_table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.anchoring import FAR, NEAR, experiment, simulate

RUNS = int(sys.argv[1]) if len(sys.argv) > 1 else 100
TRUTHS = {
    "resource_rational": 0.15,
    "fixed_iterations": 4,
    "until_plausible": 1.5,
    "linear_pull": 0.4,
    "no_anchoring": 0,
}


def winners(everyone):
    studies = [experiment(run) for _, run in everyone.groupby(everyone.index // 6 % RUNS)]
    traces = trace_table(studies[0])
    policies = policies_of(studies[0], stopping_table(traces))
    rivals = rival_candidates(studies[0], traces, BUILT_IN.values())
    return Counter(compare_candidates(one, policies, rivals).models["model"][0] for one in studies)


rng = np.random.default_rng(0)
for anchors in (NEAR, FAR):
    print(f"{f'{anchors[0]:g} to {anchors[1]:g} SDs':<24}", *(f"{name:>18}" for name in TRUTHS))
    for model, value in TRUTHS.items():
        wins = winners(simulate({"a": value}, rng, anchors, model, people=50 * RUNS))
        shares = (f"{wins[name] / RUNS:>18.0%}" for name in TRUTHS)
        print(f"{f'{model} {value}':<24}", *shares, flush=True)
