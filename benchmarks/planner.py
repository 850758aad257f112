"""The general planner against a solver written for procrastination alone, and its scaling.

Run: python benchmarks/planner.py
"""

import time
import tracemalloc

import numpy as np
import pandas as pd

import biaslab
from biaslab.planning.batch import agent_batch
from biaslab.planning.planner import Planner
from biaslab.planning.walk import walk_choices
from biaslab.tasks.procrastination import procrastination

HORIZON = 30
HYPOTHESES = 100_000
REPEATS = 5
CHUNK = 512  # the fastest power of two for the special solver


def draw(count):
    """Naive hyperbolic agents, no two alike, so that no work can be shared."""
    rng = np.random.default_rng(0)
    return {
        "reward": rng.uniform(0.5, 8, count),
        "wait_cost": rng.uniform(-0.2, 0, count),
        "work_cost": rng.uniform(-2, -0.5, count),
        "alpha": 10 ** rng.uniform(-1, 3, count),
        "discount": rng.uniform(0.01, 4, count),
    }


def general(reward, wait_cost, work_cost, alpha, discount):
    """Log chances of waiting and of working on each day, from building the task onwards."""
    task = procrastination(deadline=HORIZON - 2)
    walk = walk_choices(task, np.zeros(HORIZON), ["wait"] * HORIZON)
    utility = {"reward": reward, "wait_cost": wait_cost, "work_cost": work_cost}
    agents = agent_batch(task, utility=utility, alpha=alpha, discount=discount)
    planner = Planner(walk.situations, options=walk.menu[:, :2].ravel())
    return planner.log_probabilities(agents).reshape(HORIZON, 2, -1)


def whole_call(**_):
    """From choices and priors to the series, over a grid of as many hypotheses."""
    priors = {
        "utility": {
            "reward": np.linspace(0.5, 8, 10),
            "wait_cost": np.linspace(-0.2, 0, 10),
            "work_cost": np.linspace(-2, -0.5, 10),
        },
        "alpha": np.geomspace(0.1, 1000, 10),
        "discount": np.linspace(0.01, 4, 10),
    }
    choices = pd.DataFrame({"action": ["wait"] * (HORIZON - 2) + ["work"]})
    return biaslab.posterior_series(procrastination(deadline=HORIZON - 2), choices, priors)


def special(**parameters):
    """The same numbers from NumPy tuned for this task: in place, and in cache-sized chunks."""
    count = len(parameters["alpha"])
    logs = np.empty((HORIZON, 2, count))
    for start in range(0, count, CHUNK):
        some = slice(start, start + CHUNK)
        special_chunk(logs[..., some], **{name: x[some] for name, x in parameters.items()})
    return logs


def special_chunk(logs, reward, wait_cost, work_cost, alpha, discount):
    """Go back from the last day. Row d holds that day as imagined from d days before."""
    factor = alpha / (1 + discount * np.arange(HORIZON + 1)[:, None])
    cost = work_cost * factor[:-1]
    value, gap, odds = np.zeros((3, HORIZON + 1, len(alpha)))
    for day in range(HORIZON - 1, -1, -1):
        payoff = reward + day * wait_cost if day < HORIZON - 1 else 0.0
        wait, g, o = value[1 : day + 2], gap[: day + 1], odds[: day + 1]
        np.multiply(factor[1 : day + 2], payoff, out=g)
        g += cost[: day + 1]
        g -= wait
        logs[day, 1] = g[0]
        g, o, wait = g[1:], o[1:], wait[1:]
        np.negative(g, out=o)
        np.exp(np.clip(o, -200, 200, out=o), out=o)
        o += 1
        g /= o
        np.add(wait, g, out=o)
        value, odds = odds, value
    gaps = logs[:, 1]
    tail = np.log1p(np.exp(-np.minimum(np.abs(gaps), 200)))
    logs[:, 0] = -np.maximum(gaps, 0) - tail
    logs[:, 1] = np.minimum(gaps, 0) - tail


def seconds(solver, parameters):
    start = time.process_time()
    solver(**parameters)
    return time.process_time() - start


def megabytes(parameters):
    """The planner's peak memory, and the part of it that is the result."""
    tracemalloc.start()
    result = general(**parameters)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6, result.nbytes / 1e6


def main():
    few, many = draw(HYPOTHESES), draw(10 * HYPOTHESES)
    difference = np.abs(np.exp(general(**few)) - np.exp(special(**few))).max()
    # The least of equally many turns each: the first use of fresh memory can cost seconds.
    turns = ((special, few), (general, few), (general, many), (whole_call, few))
    times = [[seconds(*turn) for turn in turns] for _ in range(REPEATS)]
    tuned, planned, scaled, whole = np.min(times, axis=0)
    print(f"Procrastination at horizon {HORIZON}; probabilities agree to {difference:.0e}")
    print(
        f"{'solver':<10}{'hypotheses':>12}{'CPU s':>8}{'ratio':>8}{'peak MB':>10}{'result MB':>11}"
    )
    print(f"{'special':<10}{HYPOTHESES:>12,}{tuned:>8.2f}{1:>8.2f}")
    for parameters, took in ((few, planned), (many, scaled)):
        peak, result = megabytes(parameters)
        count = len(parameters["alpha"])
        print(
            f"{'general':<10}{count:>12,}{took:>8.2f}{took / tuned:>8.2f}"
            f"{peak:>10.0f}{result:>11.0f}"
        )
    print(f"Ten times the hypotheses take {scaled / planned:.1f} times as long")
    print(f"The whole posterior_series call: {whole:.2f} s, {whole / tuned:.2f} times the special")


if __name__ == "__main__":
    main()
