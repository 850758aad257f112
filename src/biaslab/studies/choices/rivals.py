"""Rules of choice that do not plan.

Arrays have the axes (history, action, hypothesis). A fit gives every history all hypotheses,
with parameters of shape (hypotheses,); a simulation gives each its own, with (histories, 1, 1).
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from biaslab.arrays import Bools, Floats, Ints
from biaslab.models.settings import Rule

Parameters = Mapping[str, Floats]


@dataclass(frozen=True)
class Moment:
    """What a rival knows when it chooses, with a row per history."""

    menu: Bools
    previous: Ints
    """The episode's previous action, or -1."""
    reward: Floats
    """What the previous action paid."""

    @property
    def took(self) -> Bools:
        """Marks the previous action."""
        took: Bools = self.previous[:, None] == np.arange(self.menu.shape[1])
        return took[..., None]


def learn(values: Floats | None, moment: Moment, parameters: Parameters) -> Floats:
    """The delta rule's values at this moment, from those at the one before."""
    if values is None:
        return np.zeros((*moment.menu.shape, 1)) + parameters["initial_value"]
    surprise = moment.reward[:, None, None] - values
    return np.where(moment.took, values + parameters["learning_rate"] * surprise, values)


def softmax_policy(values: Floats, moment: Moment, parameters: Parameters) -> Floats:
    scores = np.where(moment.menu[..., None], parameters["alpha"] * values, -np.inf)
    scores -= scores.max(axis=1, keepdims=True)
    scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))
    return scores


def memoryless_policy(
    rule: Rule, moment: Moment, parameters: Parameters, actions: tuple[str, ...]
) -> Floats:
    """Log probabilities of a rule that gives one action a set chance, and the rest equal ones."""
    if rule == "win_stay_lose_shift":
        won = moment.reward[:, None, None] > 0
        chance = np.where(won, parameters["win_stay"], 1 - parameters["lose_shift"])
        return _favouring(moment.took, chance, moment.menu)
    if rule == "constant_chance":
        is_work = np.array(actions)[None, :, None] == "work"
        return _favouring(is_work, parameters["work_chance"], moment.menu)
    return _favouring(np.zeros((1, 1, 1), bool), np.zeros_like(parameters["lapse"]), moment.menu)


def _favouring(favourite: Bools, chance: Floats, menu: Bools) -> Floats:
    offered = menu[..., None]
    options = offered.sum(axis=1, keepdims=True)
    applies = (favourite & offered).any(axis=1, keepdims=True) & (options > 1)
    shares = np.where(favourite, chance, (1 - chance) / np.maximum(options - 1, 1))
    with np.errstate(divide="ignore"):
        log_p: Floats = np.log(np.where(applies, shares, 1 / options) * offered)
    return log_p
