"""How often verdicts on present bias are wrong, for simulated people whose truth is known."""

import numpy as np
from simulated_people import hypotheses_of, played

import biaslab

DEADLINE = 5
COSTS = {"work_cost": -1, "wait_cost": -0.1}
FITTED = {
    "utility": {"reward": {"log_normal": [3, 0.7]}, **COSTS},
    "alpha": {"log_normal": [10, 1.5]},
    "delta": {"uniform": [0.3, 1]},
    "beta": {"uniform": [0, 1]},
}
WORK = {"utility": {"reward": {"uniform": [3.5, 4.5]}, **COSTS}}
NOISY, SHARP = ({"alpha": {"log_normal": [median, 0.7]}} for median in (5, 100))
EXPONENTIAL = {"delta": {"uniform": [0.3, 0.95]}}
# The true priors, the people, and each one's episodes.
CASES = {
    "no discounting": (WORK | NOISY, 100, 20),
    "exponential, few episodes": (WORK | NOISY | EXPONENTIAL, 100, 4),
    "exponential, many episodes": (WORK | NOISY | EXPONENTIAL, 100, 100),
    **{f"beta {beta}": (WORK | SHARP | {"beta": beta}, 30, 20) for beta in (0.37, 0.58, 0.79)},
    "unbiased, who never work": (SHARP | {"utility": {"reward": 0.5, **COSTS}}, 30, 20),
}


def measure(truth, people, episodes, rng):
    hypotheses = hypotheses_of(truth)
    scores = rng.normal(size=(people, len(hypotheses.continuous)))
    table = biaslab.analyse(
        kind="choices",
        task={"name": "procrastination", "deadline": DEADLINE},
        choices=played(hypotheses, biaslab.procrastination(DEADLINE), scores, episodes, rng),
        priors=FITTED,
        series_every="participant",
        group=False,
    ).tables["verdicts"]
    group, counts = table.iloc[0], table["verdict"][1:].value_counts().to_dict()
    return f"{counts}; group {group.verdict}, {group.share:.2f} ({group.low:.2f}–{group.high:.2f})"


if __name__ == "__main__":
    for seed, (name, case) in enumerate(CASES.items()):
        print(f"{name}: {measure(*case, np.random.default_rng(seed))}", flush=True)
