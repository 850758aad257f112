"""What bandits share: arms, each with a mean that a learner has a belief about."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from biaslab.errors import InputError
from biaslab.planning.checks import whole_number
from biaslab.settings.base import Count
from biaslab.tasks.common.base import Task
from biaslab.tasks.common.settings import Models

Arms = Annotated[
    Count | tuple[str, ...],
    Field(description="The arms' names, or their number to name them arm0, arm1, ..."),
]
# Hope for an untried arm looks like a wish to learn, so it is free on both sides of that question.
_HOPEFUL = {"rule": "bayesian", "optimism": {"normal": [0, 0.5]}}
BAYESIANS: Models = {
    "greedy": {**_HOPEFUL, "bonus": 0},
    "bonus": _HOPEFUL,
    # An optimal explorer stops as the end nears, which is more like fading hope than a fixed bonus.
    "lookahead": {**_HOPEFUL, "rule": "lookahead"},
}


class Bandit(Task):
    """A belief about an arm's mean reward is its own mean and variance."""

    def _belief(self, arm: str) -> tuple[float, float]:
        """Before any pull."""
        raise NotImplementedError

    def _gain(self, mean: Any, variance: Any) -> Any:
        """The share of the way that a pull moves the belief's mean towards the reward."""
        raise NotImplementedError

    def _variance_after(self, mean: Any, variance: Any, gain: Any) -> Any:
        """Given the mean after the trial and the variance before. An arm left alone gains 0."""
        raise NotImplementedError


def arm_names(arms: int | Sequence[str]) -> tuple[str, ...]:
    if not isinstance(arms, Sequence):
        return tuple(f"arm{number}" for number in range(whole_number("arms", arms, least=2)))
    names = tuple(map(str, arms))
    if isinstance(arms, str) or len(set(names)) < max(len(names), 2):
        raise InputError(f"arms is {arms!r}. Give a number, or two or more different names.")
    return names
