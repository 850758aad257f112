"""The agent's equations as a slow, plain recursion, which shares no code with the planner."""

from collections import defaultdict
from functools import cache
from math import exp
from typing import NamedTuple

import numpy as np

from biaslab.tasks.common.transitions import table_task


class Row(NamedTuple):
    world: str
    state: str
    action: str
    next_state: str
    probability: float
    features: dict


def task_of(rows, start, horizon):
    """The product's task for these rows."""
    columns = {name: [getattr(row, name) for row in rows] for name in Row._fields[:5]}
    return table_task(
        **columns,
        features={name: [row.features[name] for row in rows] for name in rows[0].features},
        places=[f"task.csv, line {line}" for line in range(2, len(rows) + 2)],
        start=start,
        horizon=horizon,
    )


def random_rows(seed, worlds=2):
    """Three states with menus of one to three actions, of which two often share a menu.

    Moves are random or certain, differ between worlds, and may end the episode.
    """
    rng = np.random.default_rng(seed)
    menus = [rng.permutation(["a", "b", "c"])[:size] for size in (rng.integers(2, 4), 2, 1)]
    states = {"s0": menus[0], "s1": menus[rng.integers(2)], "s2": menus[rng.integers(3)]}
    rows = []
    for state, menu in states.items():
        for action in menu.tolist():
            targets = rng.choice([*states, "end"], 2, replace=False, p=[0.3, 0.3, 0.3, 0.1])
            for world in range(worlds):
                first = rng.choice([0.0, 1.0]) if rng.random() < 0.25 else rng.uniform(0.1, 0.9)
                for target, chance in zip(targets.tolist(), (first, 1 - first), strict=True):
                    features = {"gold": rng.normal(), "mud": rng.normal()}
                    rows.append(Row(f"w{world}", state, action, target, float(chance), features))
    return rows


def random_history(rows, seed, length):
    """Up to `length` possible steps from s0 in world w0, which leave the episode unfinished."""
    rng, state, history = np.random.default_rng(seed), "s0", []
    for _ in range(length):
        ways = [
            row
            for row in rows
            if (row.world, row.state) == ("w0", state) and row.probability > 0
            if row.next_state != "end"
        ]
        if ways:
            row = ways[rng.integers(len(ways))]
            history.append((row.action, row.next_state))
            state = row.next_state
    return history


class Recursion:
    """A belief is a sorted tuple of ((world, state), probability)."""

    def __init__(self, rows, agent):
        self.agent = agent
        self.worlds = sorted({row.world for row in rows})
        self.rows, self.menus = defaultdict(list), defaultdict(set)
        for row in rows:
            self.menus[row.state].add(row.action)
            if row.probability > 0:
                self.rows[row.world, row.state, row.action].append(row)
        self.value = cache(self.value)

    def choice(self, start, horizon, history=()):
        """The real agent's action probabilities, or None if its belief rules the history out."""
        weights = self.agent.belief or dict.fromkeys(self.worlds, 1)
        belief = normalised({(world, start): p for world, p in weights.items() if p > 0})
        for action, next_state in history:
            outcomes = self.outcomes(belief, action, seen=True)
            if next_state not in outcomes:
                return None
            belief = normalised(outcomes[next_state])
        return self.policy(belief, horizon - len(history), 0)

    def earnings(self, world, start, horizon, history=()):
        """The real agent's mean undiscounted utility from here on, in this world."""
        state = history[-1][1] if history else start
        if len(history) == horizon or not self.menus[state]:
            return 0
        total = 0
        for action, chance in self.choice(start, horizon, history).items():
            for row in self.rows[world, state, action]:
                later = self.earnings(world, start, horizon, (*history, (action, row.next_state)))
                total += chance * row.probability * (self.utility(row) + later)
        return total

    def policy(self, belief, left, delay):
        (_, state), _ = belief[0]
        values = {action: self.value(belief, action, left, delay) for action in self.menus[state]}
        odds = {a: exp(self.agent.alpha * (q - max(values.values()))) for a, q in values.items()}
        return {action: odds[action] / sum(odds.values()) for action in odds}

    def value(self, belief, action, left, delay):
        agent = self.agent
        weight = (agent.beta if delay else 1) * agent.delta**delay / (1 + agent.discount * delay)
        total = weight * sum(
            p * row.probability * self.utility(row)
            for (world, state), p in belief
            for row in self.rows[world, state, action]
        )
        if left == 1 or delay >= agent.reward_bound:
            return total
        felt = 0 if agent.sophisticated else delay + 1
        for joint in self.outcomes(belief, action, seen=felt <= agent.update_bound).values():
            later = normalised(joint)
            for choice, p in self.policy(later, left - 1, felt).items():
                total += sum(joint.values()) * p * self.value(later, choice, left - 1, delay + 1)
        return total

    def outcomes(self, belief, action, seen):
        joints = defaultdict(lambda: defaultdict(float))
        for (world, state), p in belief:
            for row in self.rows[world, state, action]:
                shown = row.next_state if seen else frozenset(self.menus[row.next_state])
                joints[shown][world, row.next_state] += p * row.probability
        return joints

    def utility(self, row):
        return sum(weight * row.features[name] for name, weight in self.agent.utility.items())


def normalised(joint):
    return tuple(sorted((pair, p / sum(joint.values())) for pair, p in joint.items()))
