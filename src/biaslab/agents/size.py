"""Refuse a plan that is too big, before it takes long."""

from math import log10

import numpy as np

from biaslab.errors import InputError

DEFAULT_SIZE_LIMIT = 10_000_000

REMEDY = (
    "Shorten the horizon, use a finite reward_bound, fewer arms, worlds or values of the bounds, "
    "or raise size_limit."
)


class TooBigError(InputError):
    """An exact plan would pass the size limit."""


class SizeBudget:
    """Counts the outcomes that a plan imagines, a step at a time, before they are built."""

    def __init__(self, limit: int, steps: int) -> None:
        self._limit, self._steps = limit, steps
        self._layers: list[int] = []
        self.spent = 0

    def spend(self, outcomes: int) -> None:
        """Count one more step of look-ahead."""
        self._layers.append(outcomes)
        self.spent += outcomes
        if self.spent > self._limit:
            raise TooBigError(
                f"An exact plan has to imagine {self.spent:,} outcomes in the first "
                f"{len(self._layers)} of its {self._steps} steps{self._projection()}, and "
                f"size_limit is {self._limit:,}. {REMEDY}"
            )

    def _projection(self) -> str:
        done = len(self._layers)
        if done < 4 or done == self._steps or min(self._layers[-4:]) == 0:
            return ""
        logs = np.log(self._layers[-4:])
        earlier, _, growth = np.diff(logs)
        # Growth per step is steady where beliefs multiply, and falls as 1/step for counts.
        slowing = 1.0
        if earlier > 0 and growth > 0:
            slowing = np.clip(np.log(earlier / growth) / np.log(done / (done - 2)), 0, 1)
        later = growth * (done / np.arange(done + 1, self._steps + 1)) ** slowing
        total = np.logaddexp.reduce([np.log(self.spent), *(logs[-1] + np.cumsum(later))])
        digits = float(total) * log10(np.e)
        return f" (at that rate, roughly {10 ** (digits % 1):.1f}e{int(digits)} in all)"
