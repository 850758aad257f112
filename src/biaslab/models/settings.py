"""A model of choice: a rule of behaviour, and a prior over each of its parameters."""

import math
from functools import cache
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field

from biaslab.errors import listed, suggest
from biaslab.settings.base import (
    NOT_YES_NO,
    Finite,
    NonNegative,
    Probability,
    Settings,
)
from biaslab.settings.priors import Prior

Rule = Literal["planner", "random", "win_stay_lose_shift", "delta_rule", "constant_chance"]

HABITS: dict[str, float | None] = {"repeat": 0.0, "lapse": 0.0}
"""The parameters that every rule has. They act on its choice probabilities afterwards."""

DEFAULTS: dict[Rule, dict[str, float | None]] = {
    "planner": {
        "alpha": None,
        "discount": 0.0,
        "beta": 1.0,
        "delta": 1.0,
        "sophisticated": 0.0,
        "planning_cost": 0.0,
        "reward_bound": math.inf,
        "update_bound": math.inf,
        **HABITS,
    },
    "random": {**HABITS},
    "win_stay_lose_shift": {"win_stay": 1.0, "lose_shift": 1.0, **HABITS},
    "delta_rule": {"alpha": None, "learning_rate": None, "initial_value": 0.5, **HABITS},
    "constant_chance": {"work_chance": None, **HABITS},
}
"""Each rule's numeric parameters. One whose default is None needs a prior."""

PLANNER_ONLY = ("utility", "belief")
REWARD_RULES = ("win_stay_lose_shift", "delta_rule")
"""The rules that react to what each action paid."""


def _whole_or_infinite(bound: float) -> float:
    if bound != math.inf and not bound.is_integer():
        raise ValueError(f"{bound:g} is not a number of steps. Use a whole number or .inf.")
    return bound


def _as_shares(belief: dict[str, float]) -> dict[str, float]:
    total = math.fsum(belief.values())
    if total == 0:
        raise ValueError("this belief rules out every world. Give one a weight above 0.")
    if math.isclose(total, 1.0, rel_tol=1e-14):
        total = 1.0
    return {world: weight / total for world, weight in sorted(belief.items()) if weight > 0}


RewardBound = Annotated[float, Field(ge=0), NOT_YES_NO, AfterValidator(_whole_or_infinite)]
UpdateBound = Annotated[float, Field(ge=1), NOT_YES_NO, AfterValidator(_whole_or_infinite)]
LogOdds = Annotated[float, Field(ge=-100, le=100), NOT_YES_NO]
Belief = Annotated[dict[str, NonNegative], AfterValidator(_as_shares)]


class BeliefPrior(Prior[Belief]):
    mappings_are_values = True


@cache
def _fixed_at(value: float | None) -> Prior[float]:
    return Prior[float].model_validate(value)


class Priors(Settings):
    """Independent priors. A model takes those that its rule has a parameter for."""

    utility: dict[str, Prior[Finite]] = Field(
        default={}, description="A weight per feature of the task. A feature left out weighs 0."
    )
    alpha: Prior[NonNegative] | None = Field(
        default=None, description="Softmax precision: 0 is random, and larger is less noisy."
    )
    belief: BeliefPrior | None = Field(
        default=None,
        description="A weight per world, or a list of such. Default: the task's own, else uniform.",
    )
    discount: Prior[NonNegative] | None = Field(
        default=None, description="Hyperbolic discount rate k. Default 0."
    )
    beta: Prior[Probability] | None = Field(
        default=None, description="Present bias: the weight of all that is not now. Default 1."
    )
    delta: Prior[Probability] | None = Field(
        default=None, description="Exponential discount factor per step. Default 1."
    )
    sophisticated: Prior[bool] | None = Field(
        default=None, description="Whether the agent foresees its later choices. Default false."
    )
    reward_bound: Prior[RewardBound] | None = Field(
        default=None, description="The longest delay at which utility counts. Default .inf."
    )
    update_bound: Prior[UpdateBound] | None = Field(
        default=None, description="How many outcomes the agent plans to learn from. Default .inf."
    )
    planning_cost: Prior[NonNegative] | None = Field(
        default=None,
        description="Utility paid per step of a reward bound that it chooses. Default 0: no bound.",
    )
    win_stay: Prior[Probability] | None = Field(
        default=None, description="`win_stay_lose_shift`: chance to stay after a win. Default 1."
    )
    lose_shift: Prior[Probability] | None = Field(
        default=None, description="`win_stay_lose_shift`: chance to shift after a loss. Default 1."
    )
    learning_rate: Prior[Probability] | None = Field(
        default=None, description="`delta_rule`: the share of each surprise that is learned."
    )
    initial_value: Prior[Finite] | None = Field(
        default=None, description="`delta_rule`: every action's value at the start. Default 0.5."
    )
    work_chance: Prior[Probability] | None = Field(
        default=None, description="`constant_chance`: the chance of working on any day."
    )
    repeat: Prior[LogOdds] | None = Field(
        default=None, description="Log odds added to the episode's previous action. Default 0."
    )
    lapse: Prior[Probability] | None = Field(
        default=None, description="The chance of choosing at random instead. Default 0."
    )


class Model(Priors):
    """A rule of behaviour, and the priors that replace the study's shared ones."""

    rule: Rule = Field(default="planner", description="The planning agent, or a simpler rival.")

    def over(self, shared: Priors) -> Self:
        """The whole model: its own priors, and the shared ones that it uses and leaves open."""
        used = [*DEFAULTS[self.rule], *(PLANNER_ONLY if self.rule == "planner" else ())]
        taken = {name: getattr(self, name) or getattr(shared, name) for name in used}
        if self.rule == "planner":
            taken["utility"] = {**shared.utility, **self.utility}
        return self.model_copy(update=taken)

    def numeric_priors(self) -> dict[str, Prior[float]]:
        """The prior of each utility weight and parameter but `belief`, with defaults filled in."""
        priors = dict(self.utility)
        for name, default in DEFAULTS[self.rule].items():
            priors[name] = getattr(self, name) or _fixed_at(default)
        return priors

    def leader(self, name: str) -> str:
        """The parameter at the end of this one's chain of `same_as`."""
        priors, chain = self.numeric_priors(), [name]
        while (tie := priors[chain[-1]].same_as) is not None:
            if tie not in priors:
                others = [other for other in priors if other != chain[-1]]
                raise ValueError(f"this model has no parameter {tie!r}. {suggest(tie, others)}")
            if tie in chain:
                raise ValueError(f"{listed(chain)} only point to each other. Give one values.")
            chain.append(tie)
        return chain[-1]

    @property
    def size(self) -> int:
        """The number of hypotheses."""
        priors = [*self.numeric_priors().values(), self.belief]
        return math.prod(len(prior.values) or 1 for prior in priors if prior)

    def key_of(self, name: str) -> str:
        return f"utility.{name}" if name in self.utility else name
