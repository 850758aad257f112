"""CPU time to 400 effective draws of a population, against CmdStan, whose compiling is not counted.

Needs cmdstanpy and CmdStan. The argument is a folder for the compiled programs.
"""

import os
import shutil
import sys
import time
from pathlib import Path

import numpy as np
from cmdstanpy import CmdStanModel

from biaslab.inference.hierarchy import fit_hierarchy

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.likelihoods import Learner, xu

WARM_UP, DRAWS, EFFECTIVE = 300, 1000, 400


def stan(name, data):
    """Seconds for the warm-up, and for as many draws as the slowest centre or spread needs."""
    program = shutil.copy2(Path(__file__).parent / f"stan/{name}.stan", sys.argv[1])
    options = {"STAN_NO_RANGE_CHECKS": True, "STAN_CPP_OPTIMS": True}
    model = CmdStanModel(stan_file=program, stanc_options={"O1": True}, cpp_options=options)
    before = os.times().children_user
    fit = model.sample(
        data,
        chains=1,
        iter_warmup=WARM_UP,
        iter_sampling=DRAWS,
        seed=1,
        show_progress=False,
        save_warmup=True,
    )
    seconds = os.times().children_user - before
    steps = fit.draws(inc_warmup=True)[:, 0, fit.column_names.index("n_leapfrog__")]
    table = fit.summary().filter(regex="^(centre|spread)", axis=0)
    needed = steps[:WARM_UP].sum() + steps[WARM_UP:].sum() * EFFECTIVE / table["ESS_bulk"].min()
    return seconds * needed / steps.sum(), table


def compare(name, likelihood, people, parameters, data):
    theirs, table = stan(name, data)
    start = time.process_time()
    for seed in range(3):
        fit = fit_hierarchy(
            lambda *at: likelihood(*at)[..., None], np.arange(people), [[]] * parameters, seed
        )
        assert fit.converged
    ours = (time.process_time() - start) / 3
    gaps = (fit.weights @ np.hstack([fit.centres, fit.spreads]) - table["Mean"]) / table["StdDev"]
    print(
        f"{name}: Stan {theirs:.1f} s, biaslab {ours:.2f} s, ratio {theirs / ours:.0f}; "
        f"means differ by at most {gaps.abs().max():.2f} SD; "
        f"Stan's least effective draws: {table['ESS_bulk'].min():.0f} of {DRAWS}",
        flush=True,
    )


def main():
    real = xu()[0]
    people, trials = real.delay.shape
    data = {"N": people * trials, "P": people, "person": np.repeat(np.arange(people), trials) + 1}
    data |= {
        "sooner": -real.sooner.ravel(),
        "later": -real.later.ravel(),
        "delay": real.delay.ravel(),
    }
    compare("discounting", real, people, 2, data)

    rng = np.random.default_rng(0)
    simulated = Learner(0.5 * rng.normal(size=5) + 0.6 * rng.normal(size=(40, 5)), 150, rng)
    data = {"P": 40, "T": 150, "second": simulated.second.T * 1, "reward": simulated.rewards.T}
    compare("learner", simulated, 40, 5, data)


if __name__ == "__main__":
    main()
