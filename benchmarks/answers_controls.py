"""CPU time and peak memory of the fit to single answers, with beliefs from control answers.

    python benchmarks/answers_controls.py

The studies are simulated: 6 items, two conditions and a control group of equal size. No two
answers are the same, which is the slowest case.
"""

import resource
import sys
import time
from pathlib import Path

import numpy as np

from biaslab.studies.anchoring.answers.settings import AnswerPriors
from biaslab.studies.anchoring.answers.study import fit_conditions

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.anchoring import experiment, simulate

ITEM_UNITS = {"units": "item", "scale": "log", "proposal_sd": 0.06}

print("answers  units   CPU s, beliefs known  with 40 refits  peak MB so far")
for people, settings in ((50, {}), (50, ITEM_UNITS), (1400, {})):
    rng = np.random.default_rng(0)
    answers = simulate({"a": 0.08, "b": 0.25}, rng, people=people, controls=people)
    study, seconds = experiment(answers, None, **settings), []
    for draws in (0, 40):
        start = time.process_time()
        fit_conditions(study, AnswerPriors(belief_draws=draws), study.model.proposals[0], rng)
        seconds.append(time.process_time() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    times = f"{seconds[0]:<21.1f} {seconds[1]:<15.1f}"
    print(f"{len(answers):<8,} {study.model.units:<7} {times} {peak:.0f}")
