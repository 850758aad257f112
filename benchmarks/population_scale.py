"""Time and peak memory of a whole study of 100, and of 1,000, simulated planners.

Each has three continuous parameters and 16 episodes. Arguments: other numbers of people.
"""

import resource
import sys
import time

import numpy as np
from simulated_people import PLANNER, hypotheses_of, played

import biaslab


def measure(people):
    rng = np.random.default_rng(0)
    scores = 0.6 * rng.normal(size=(people, 3))
    choices = played(hypotheses_of(PLANNER), biaslab.procrastination(8), scores, 16, rng)
    start = time.process_time()
    study = biaslab.analyse(
        kind="choices",
        task={"name": "procrastination", "deadline": 8},
        choices=choices,
        priors=PLANNER,
    )
    tables = time.process_time() - start
    assert study.summary
    print(
        f"{people} people: {tables:.1f} s for the tables, {time.process_time() - start:.1f} s with "
        f"figures, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB, "
        f"{(~study.tables['diagnostics']['converged']).sum()} fits not converged",
        flush=True,
    )


if __name__ == "__main__":
    for count in sys.argv[1:] or (100, 1000):
        measure(int(count))
