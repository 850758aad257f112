"""Who gets which anchors in each condition of a simulated anchoring experiment."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from biaslab.arrays import Ints
from biaslab.errors import InputError, suggest
from biaslab.models.anchoring.numerics.design import Design, members
from biaslab.studies.anchoring.experiment import Experiment
from biaslab.studies.simulated.procedure import Condition, Procedure
from biaslab.studies.simulated.simulator import WHOLE

DEFAULT_PEOPLE = 30


@dataclass(frozen=True)
class Group:
    """A condition. People take the `forms` in turn, and each lists rows of `questions`."""

    label: str
    questions: Design
    forms: list[Ints]
    people: int
    expected: Condition

    def asked(self, people: int) -> tuple[Ints, Ints]:
        """For each answer of this many people, its question and its person."""
        forms = [self.forms[person % len(self.forms)] for person in range(people)]
        return np.concatenate(forms), np.arange(people).repeat([len(form) for form in forms])

    @property
    def items(self) -> float:
        return float(np.mean([len(form) for form in self.forms]))


def stated_groups(procedure: Procedure, step: float) -> list[Group]:
    questions = Design.of(np.array(procedure.distances), step)
    count, items = len(questions), procedure.items or len(questions)
    forms = [(person * items + np.arange(items)) % count for person in range(count)]
    return [
        Group(label, questions, forms, procedure.people or DEFAULT_PEOPLE, expected)
        for label, expected in (procedure.conditions or {WHOLE: Condition()}).items()
    ]


def groups_like(experiment: Experiment, procedure: Procedure) -> list[Group]:
    """The conditions of a real experiment, or those of them that the procedure names."""
    wanted = procedure.conditions or dict.fromkeys(experiment.conditions, Condition())
    groups = []
    for label, expected in wanted.items():
        if label not in experiment.conditions:
            hint = suggest(label, experiment.conditions)
            raise InputError(f"conditions.{label}: the estimates have no such condition. {hint}")
        rows = experiment.cells if experiment.is_grouped else experiment.rows.query("cell >= 0")
        rows = rows[rows["condition"] == label]
        forms, people = _rotated(rows) if experiment.is_grouped else _as_answered(rows)
        questions = experiment.design_of(rows, experiment.model.proposals[0])
        groups.append(Group(label, questions, forms, procedure.people or people, expected))
    return groups


def _rotated(cells: pd.DataFrame) -> tuple[list[Ints], int]:
    """Group summaries do not say who answered what, so everyone gets each item once."""
    items = members(pd.factorize(cells["item"])[0])
    forms = [
        np.array([anchors[(form + item) % len(anchors)] for item, anchors in enumerate(items)])
        for form in range(max(map(len, items)))
    ]
    is_counted = cells["n"].notna().all()
    return forms, round(cells["n"].sum() / len(items)) if is_counted else DEFAULT_PEOPLE


def _as_answered(rows: pd.DataFrame) -> tuple[list[Ints], int]:
    """Each real person's questions, ordered so that the first few are like the whole sample."""
    named = "participant" in rows
    forms = members(pd.factorize(rows["participant"])[0] if named else np.arange(len(rows)))
    cells = rows["cell"].to_numpy()
    kinds = pd.Series([tuple(cells[form]) for form in forms])
    alike = kinds.groupby(pd.factorize(kinds)[0])
    turn = (alike.cumcount() + 0.5) / alike.transform("size")
    # The rows come sorted by anchor, which must not decide who goes first.
    order = np.lexsort((np.random.default_rng(0).permutation(len(forms)), turn))
    return [forms[person] for person in order], len(forms)
