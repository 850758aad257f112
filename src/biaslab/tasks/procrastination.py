"""The procrastination task: work now, or wait another day."""

from dataclasses import dataclass
from typing import Self

from biaslab.planning.checks import whole_number
from biaslab.planning.table import Move, TableFields, TableTask, fields_of_moves


@dataclass(frozen=True, eq=False)
class Procrastination(TableTask):
    """The task that `procrastination` builds."""

    deadline: int
    late_days: int

    def with_deadline(self, deadline: int) -> Self:
        """The same task, with another deadline and as many late days after it."""
        deadline = whole_number("deadline", deadline, least=0)
        fields = _fields(deadline, self.late_days)
        return type(self)(**fields, deadline=deadline, late_days=self.late_days)

    def with_horizon(self, horizon: int) -> Self:
        """The same task, with the deadline that gives this horizon."""
        shortest = self.late_days + 2
        return self.with_deadline(whole_number("horizon", horizon, least=shortest) - shortest)


def procrastination(deadline: int = 8, late_days: int = 0) -> Procrastination:
    """Each day, `wait` or `work`. Work costs at once, and is rewarded one step later.

    The features are `work_cost`, `reward`, `wait_cost` (per day waited, paid with the reward)
    and, if there are late days, `late_cost` (per day late, paid likewise).

    Args:
        deadline: The last day, counted from 0, on which work earns the reward in full.
        late_days: The number of further days on which work is still accepted.
    """
    deadline = whole_number("deadline", deadline, least=0)
    late_days = whole_number("late_days", late_days, least=0)
    return Procrastination(**_fields(deadline, late_days), deadline=deadline, late_days=late_days)


def _fields(deadline: int, late_days: int) -> TableFields:
    horizon = deadline + late_days + 2
    moves = []
    for day in range(horizon):
        payoff = {"reward": 1, "wait_cost": day, "late_cost": max(day - deadline, 0)}
        moves += [
            Move("only", f"day{day}", "wait", f"day{day + 1}", {}),
            Move("only", f"day{day}", "work", f"done{day}", {"work_cost": 1}),
            Move("only", f"done{day}", "relax", "end", payoff),
        ]
    features = ["reward", "wait_cost", "work_cost"] + (["late_cost"] if late_days else [])
    return fields_of_moves(moves, features, "day0", horizon)
