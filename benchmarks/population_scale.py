"""Time and peak memory of a population's fit, for 100 and for 1,000 simulated planners."""

import resource
import sys
import time
from pathlib import Path

import numpy as np

from biaslab.inference.hierarchy import fit_hierarchy

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.likelihoods import PuttingOff


def measure(people):
    rng = np.random.default_rng(0)
    likelihood = PuttingOff(0.6 * rng.normal(size=(people, 3)), 16, rng)
    start = time.process_time()
    fit = fit_hierarchy(lambda *at: likelihood(*at)[..., None], np.arange(people), [[]] * 3, 0)
    seconds = time.process_time() - start
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{people} people: {seconds:.1f} s, {megabytes:.0f} MB, converged: {fit.converged}, "
        f"error in log evidence {fit.evidence_error:.2f}",
        flush=True,
    )


if __name__ == "__main__":
    measure(100)
    measure(1000)
