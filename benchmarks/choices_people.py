"""Six models on 107,520 bandit choices by 56 people, and on ten times the people.

    python benchmarks/choices_people.py [guan_2020_bandit.csv]

Each size is one run of the whole workflow on two cores, group and figures too. Without a file,
and for the larger size, the people are simulated in the design of Guan et al. (2020).
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from biaslab.models.hypotheses import Hypotheses
from biaslab.models.settings import ModelSettings
from biaslab.studies.choices.simulation import simulate_choices
from biaslab.tasks.bernoulli_bandit import bernoulli_bandit

ROOT = Path(__file__).parents[1]
PEOPLE, EPISODES_PER_BLOCK = 56, 40
ARM_PRIORS = {"neutral": (1, 1), "plentiful": (4, 2)}
STUDY = yaml.safe_load("""
kind: choices
task: {name: bernoulli_bandit, arms: ["0", "1"]}
task_by_condition: {plentiful: {prior: [4, 2]}}
choices: choices.csv
priors:
  alpha: {from: 0.3, to: 60, count: 20, log: true}
  repeat: {from: -1, to: 4, count: 11}
  lapse: [0, 0.03, 0.1]
models:
  random: {rule: random, repeat: 0, lapse: 0}
  win_stay_lose_shift:
    rule: win_stay_lose_shift
    win_stay: {from: 0.02, to: 0.98, count: 25}
    lose_shift: {from: 0.02, to: 0.98, count: 25}
    repeat: 0
    lapse: 0
  delta_rule: {rule: delta_rule, learning_rate: {from: 0.1, to: 1, count: 10}}
  optimal: {}
  reward_myopic: {reward_bound: [0, 1, 2, 4, 8, .inf]}
  update_myopic: {update_bound: [1, 2, 4, .inf]}
""")


def simulated(people):
    rng = np.random.default_rng(0)
    priors = {"alpha": [3, 6, 12], "repeat": [0, 1, 2], "reward_bound": [0, 2, np.inf]}
    hypotheses = Hypotheses(ModelSettings.model_validate(priors))
    truth = np.repeat(rng.integers(hypotheses.grid.size, size=people), 2 * EPISODES_PER_BLOCK)
    horizons = np.tile([8, 16], len(truth) // 2)
    blocks = []
    for condition, prior in ARM_PRIORS.items():
        task = bernoulli_bandit(16, ("0", "1"), prior)
        block = simulate_choices(hypotheses, task, truth, rng, horizons=horizons)
        participant, episode = np.divmod(block["episode"], 2 * EPISODES_PER_BLOCK)
        blocks.append(block.assign(participant=participant, condition=condition, episode=episode))
    return pd.concat(blocks)


def build(choices):
    """Wall seconds, CPU seconds and the largest job's memory in MB."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        choices.to_csv(folder / "choices.csv", index=False)
        (folder / "mine.yaml").write_text(yaml.safe_dump({"studies": {"fit": STUDY}}))
        targets = ["results/fit/summary.md"]
        command = [sys.executable, "-m", "snakemake", *targets, "-c2", "-s", ROOT / "Snakefile"]
        command += ["-d", folder, "--configfile", folder / "mine.yaml", "--quiet", "all"]
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        if status:
            sys.exit("The workflow failed.")
        return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    first = ("file", pd.read_csv(sys.argv[1])) if sys.argv[1:] else ("simulated", simulated(PEOPLE))
    print("data       people    choices  wall s   CPU s  CPU ratio  largest job MB")
    base = None
    for label, choices in (first, ("simulated", simulated(10 * PEOPLE))):
        wall, cpu, memory = build(choices)
        base = base or cpu
        print(
            f"{label:10} {choices['participant'].nunique():6} {len(choices):10,} {wall:7.1f} "
            f"{cpu:7.1f} {cpu / base:10.1f} {memory:15.0f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
