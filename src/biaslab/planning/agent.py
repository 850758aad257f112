"""One agent: its tastes, its noise, its beliefs and its biases."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf

from biaslab.errors import InputError
from biaslab.planning.checks import (
    ANY_NUMBER,
    PARAMETER_RANGES,
    Range,
    named_numbers,
    number_in,
    weights,
)


@dataclass(frozen=True)
class Agent:
    """An agent that plans ahead and chooses by softmax. The defaults make it unbiased.

    A utility at delay `d` weighs `beta^[d>0] * delta^d / (1 + discount * d)`.

    Attributes:
        utility: A weight per feature of the task. A feature left out weighs 0.
        alpha: How sharply it prefers the better action; 0 chooses at random.
        belief: A weight per world at the start. A world left out is believed impossible.
            By default, the task's own belief.
        discount: The hyperbolic discount rate.
        beta: The weight of everything after the present step.
        delta: The exponential discount factor per step.
        sophisticated: Whether it foresees its later selves' real choices.
        reward_bound: The longest delay at which a utility still counts.
        update_bound: The number of outcomes from which it expects to learn.
        expected_beta: The `beta`, from its own to 1, that it expects its later selves to have and
            to be sophisticated about. It takes the place of `sophisticated`.
    """

    utility: Mapping[str, float]
    alpha: float
    belief: Mapping[str, float] | None = None
    discount: float = 0.0
    beta: float = 1.0
    delta: float = 1.0
    sophisticated: bool = False
    reward_bound: float = inf
    update_bound: float = inf
    expected_beta: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "utility", named_numbers(ANY_NUMBER, "utility", self.utility))
        if self.belief is not None:
            object.__setattr__(self, "belief", weights("belief", self.belief))
        for name, allowed in PARAMETER_RANGES.items():
            number_in(allowed, name, getattr(self, name))
        if self.expected_beta is not None:
            low, high = sorted((self.beta, 1.0))
            between = Range(low, high, False, f"a number from beta, {self.beta:g}, to 1")
            number_in(between, "expected_beta", self.expected_beta)
            if self.sophisticated:
                raise InputError("expected_beta takes the place of sophisticated. Give only one.")


def check_agent(agent: object) -> None:
    """For the public functions, whose callers may pass anything."""
    if not isinstance(agent, Agent):
        raise InputError("agent: this is not an agent. Make one with `Agent`.")
