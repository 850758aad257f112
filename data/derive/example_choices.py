"""Simulates the students of examples/choices, and prints their table of submissions."""

import sys

import numpy as np
import pandas as pd

from biaslab.models.hypotheses import Hypotheses
from biaslab.models.settings import ModelSettings
from biaslab.studies.choices.simulation import simulate_choices
from biaslab.tasks.procrastination import procrastination

DEADLINES = (5, 7, 10, 14)
ROUNDS = 4
BETAS = (1, 1, 1, 1, 1, 0.5, 0.5, 0.5, 0.5, 0.5)
"""Each student's present bias. All else about them is the same."""
AGENT = {"utility": {"reward": 4, "work_cost": -1, "wait_cost": -0.1}, "alpha": 6}


def main():
    rng, rows = np.random.default_rng(0), []
    for student, beta in enumerate(BETAS, start=1):
        agent = Hypotheses(ModelSettings.model_validate(AGENT | {"beta": beta}))
        for assignment, deadline in enumerate(DEADLINES * ROUNDS, start=1):
            days = simulate_choices(agent, procrastination(deadline), np.zeros(1, int), rng)
            worked = days.loc[days["action"] == "work", "step"].tolist()
            rows.append((f"s{student:02}", assignment, deadline, *(worked or [""])))
    table = pd.DataFrame(rows, columns=["student", "assignment", "deadline", "day"])
    table.to_csv(sys.stdout, index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
