"""Score 450 simulated people on a four-armed bandit under 10,000 hypotheses.

Run: python benchmarks/planner_bandit.py
"""

import resource
import sys
import time

import numpy as np
from scipy.sparse import csr_array

from biaslab.models.hypotheses import Hypotheses
from biaslab.models.planned import as_written
from biaslab.models.settings import ModelSettings
from biaslab.planning.planner import Planner
from biaslab.planning.walk import walk_choices
from biaslab.studies.choices.simulation import act_out
from biaslab.tasks.bernoulli_bandit import bernoulli_bandit

PEOPLE, EPISODES, PULLS = 450, 20, 15
REWARD_BOUNDS = [0, 1, 2, 3, 4, 6, 8, 10, 12, np.inf]
UPDATE_BOUNDS = [1, 2, 3, 4, 5, 6, 8, 10, 12, np.inf]
ALPHAS = np.geomspace(0.1, 1000, 100)
HYPOTHESES_AT_ONCE = 1000


def main():
    task = bernoulli_bandit(PULLS, arms=4)
    grid = Hypotheses(
        ModelSettings(alpha=ALPHAS, reward_bound=REWARD_BOUNDS, update_bound=UPDATE_BOUNDS)
    )
    agents = as_written(grid.model, task, grid.columns())
    clock = [time.process_time()]

    rng = np.random.default_rng(0)
    truth = np.repeat(rng.integers(len(agents), size=PEOPLE), EPISODES)
    played = act_out(grid, task, truth, rng)
    actions = np.asarray(played.columns["action"])
    clock.append(time.process_time())

    walk = walk_choices(task, played.episode, actions, played.columns["reward"])
    options, column = np.unique(walk.chosen, return_inverse=True)
    counts = csr_array((np.ones(len(column)), (played.episode // EPISODES, column)))
    planner = Planner(walk.situations, options)
    clock.append(time.process_time())

    planner.work(agents)
    clock.append(time.process_time())

    scores = np.empty((PEOPLE, len(agents)))
    for start in range(0, len(agents), HYPOTHESES_AT_ONCE):
        some = slice(start, start + HYPOTHESES_AT_ONCE)
        scores[:, some] = counts @ planner.log_probabilities(agents.take(some))
    clock.append(time.process_time())

    print(f"{len(actions):,} choices in {len(walk.situations):,} situations")
    stages = ("simulate the people", "find the situations", "compile", "solve and score")
    for stage, took in zip(stages, np.diff(clock), strict=True):
        print(f"{stage:<24}{took:>7.2f} CPU s")
    print(f"{'the fit, in all':<24}{clock[-1] - clock[1]:>7.2f} CPU s")
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
    print(f"{'peak memory':<24}{peak:>7.0f} MB")


if __name__ == "__main__":
    main()
