"""One agent: its tastes, its noise, its beliefs and its biases."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf

from biaslab.errors import InputError
from biaslab.planning.checks import ANY_NUMBER, PARAMETER_RANGES, named_numbers, number_in, weights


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

    def __post_init__(self) -> None:
        object.__setattr__(self, "utility", named_numbers(ANY_NUMBER, "utility", self.utility))
        if self.belief is not None:
            object.__setattr__(self, "belief", weights("belief", self.belief))
        for name, allowed in PARAMETER_RANGES.items():
            number_in(allowed, name, getattr(self, name))


def check_agent(agent: object) -> None:
    """For the public functions, whose callers may pass anything."""
    if not isinstance(agent, Agent):
        raise InputError("agent: this is not an agent. Make one with `Agent`.")
