"""Verdicts on simulated people who answer Kirby's questions, in weeks, and meet daily deadlines."""

import sys

import numpy as np
import pandas as pd

import biaslab
from biaslab.cli import workflow_root

UTILITY = {"reward": 1.3, "work_cost": -1, "wait_cost": -0.05}


def study(rates, at_work, seed, episodes=12):
    """`rates` are per day. The questionnaire is simulated here, apart from biaslab's models."""
    rng, task = np.random.default_rng(seed), biaslab.procrastination(deadline=6)
    asked = pd.read_csv(workflow_root() / "data/designs/kirby_27.csv")
    answers, work = [], []
    for person, (k, other) in enumerate(zip(rates, at_work, strict=True)):
        gap = asked.later_amount / (1 + k * asked.later_delay) - asked.sooner_amount
        later = 0.4 * gap > rng.logistic(size=len(gap))
        answers.append(asked.assign(participant=person, action=np.where(later, "later", "sooner")))
        agent = {"utility": UTILITY, "alpha": 8, "discount": other}
        own = int(rng.integers(2**31))
        work.append(biaslab.simulate(task, agent, episodes, own, participant=str(person)))
    weekly = pd.concat(answers).assign(later_delay=lambda rows: rows.later_delay / 7)
    curve = {"discount": {"log_normal": [0.35, 2]}, "alpha": {"log_normal": [0.4, 1]}}
    planner = {"utility": UTILITY, "alpha": {"log_normal": [6, 1]}}
    parts = {
        "questions": ({"name": "intertemporal", "delay_unit": "weeks"}, weekly, curve),
        "homework": ({"name": "procrastination", "deadline": 6}, pd.concat(work), planner),
    }
    tasks = {
        name: {
            "study": {"kind": "choices", "task": task, "choices": rows, "models": {"one": model}},
            "model": "one",
        }
        for name, (task, rows, model) in parts.items()
    }
    tasks["homework"]["step_days"] = 1
    return biaslab.analyse(
        kind="across_tasks", tasks=tasks, share="discount", simulated=True, seed=seed
    )


if __name__ == "__main__":
    for seed in range(int(sys.argv[1])):
        rates, others = 0.08 * np.exp(np.random.default_rng([seed, 1]).normal(size=(2, 30)))
        for truth, at_work in {"shared": rates, "unrelated": others, "times 4": 4 * rates}.items():
            tables = study(rates, at_work, seed).tables
            group, r = tables["sharing"].iloc[0], tables["agreement"]["correlation"].iloc[0]
            print(
                f"{truth}: {group.verdict}, factor {group.bayes_factor:.2g}, r {r:.2f}", flush=True
            )
