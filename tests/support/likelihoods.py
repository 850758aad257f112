"""Plain NumPy likelihoods in scores, for the tests of continuous inference."""

from pathlib import Path

import numpy as np
import pandas as pd

from biaslab.inference.priors import Continuous

XU = Path(__file__).parents[2] / "data/choices/xu_2020.csv"
DISCOUNT, ALPHA = Continuous("log_normal", 0.02, 2), Continuous("log_normal", 0.3, 1.5)


class Discounting:
    """Hyperbolic discounting with a lapse of 0.02. Arrays are (people, trials)."""

    def __init__(self, sooner, later, delay, waited):
        sign = np.where(waited, -1.0, 1.0)
        self.sooner, self.later, self.delay = sign * sooner, sign * later, delay

    def __call__(self, people, scores):
        discount, alpha = DISCOUNT.value(scores[..., 0]), ALPHA.value(scores[..., 1])
        chance = np.ones(scores.shape[:2])
        columns = (column[people].T[..., None] for column in (self.sooner, self.later, self.delay))
        for sooner, later, delay in zip(*columns, strict=True):
            against = alpha * (later / (1 + discount * delay) - sooner)
            chance *= 0.01 + 0.98 / (1 + np.exp(np.clip(against, -40, 40)))
        return np.log(chance)


def xu():
    """The likelihood, and a row of covariates for each person."""
    table = pd.read_csv(XU).sort_values("Participant", kind="stable")
    people = table.drop_duplicates("Participant").reset_index(drop=True)
    columns = (table[name].to_numpy().reshape(len(people), -1) for name in ("RA", "RB", "DB", "R"))
    return Discounting(*columns), people


def ridge(dimensions, width, bend):
    """A thin curved ridge, and its log evidence. Three scores lie on it, and the rest are held."""

    def log_likelihood(people, scores):
        along = scores[..., 0]
        gaps = np.dstack([scores[..., 1] - bend * along**2, scores[..., 2] - np.tanh(along)])
        gaps = np.dstack([gaps, scores[..., 3:] - 0.7])
        return -0.5 * ((gaps / width) ** 2).sum(axis=-1)

    along, variance = np.linspace(-8, 8, 1601), 1 + width**2
    squares = (bend * along**2) ** 2 + np.tanh(along) ** 2 + 0.49 * (dimensions - 3)
    total = np.exp(-(along**2 + squares / variance) / 2).sum() * 0.01 / np.sqrt(2 * np.pi)
    return log_likelihood, np.log(total) + (dimensions - 1) * np.log(width / np.sqrt(variance))


PUTTING_OFF = {
    "reward": Continuous("log_normal", 3, 0.7),
    "discount": Continuous("log_normal", 0.7, 1),
    "alpha": Continuous("log_normal", 6, 1),
}


class PuttingOff:
    """Simulated naive hyperbolic planners, who do a task on one of eight days or never.

    Their posteriors are ridges and plateaus.
    """

    def __init__(self, scores, episodes, rng):
        chances = np.exp(self.log_chances(scores))
        self.counts = rng.multinomial(episodes, chances / chances.sum(axis=-1, keepdims=True))

    @staticmethod
    def log_chances(scores):
        reward, discount, alpha = (
            prior.value(scores[..., index]) for index, prior in enumerate(PUTTING_OFF.values())
        )
        worth = [1 / (1 + discount * delay) for delay in range(9)]
        logs, waited = [], 0.0
        for today in range(8):
            later = 0.0
            for day in range(7, today - 1, -1):
                work = (reward - 0.1 * day) * worth[day - today + 1] - worth[day - today]
                gain = alpha * (work - later)
                later = later + (work - later) / (1 + np.exp(np.minimum(-gain, 40)))
            log_wait = -np.maximum(gain, 0) - np.log1p(np.exp(-np.abs(gain)))
            logs.append(waited + gain + log_wait)
            waited = waited + log_wait
        return np.stack([*logs, waited], axis=-1)

    def __call__(self, people, scores):
        return (self.log_chances(scores) @ self.counts[people, :, None].astype(float))[..., 0]
