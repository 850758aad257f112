"""What the summaries of `recovery` and `design` studies both say."""

from collections.abc import Sequence

import pandas as pd

from biaslab.report import prose
from biaslab.studies.choices.methods import priors_in_words
from biaslab.studies.simulated.procedure import Procedure, Simulation
from biaslab.studies.simulated.simulator import WHOLE
from biaslab.studies.simulated.subjects import ChoicesSubject


def unit_of(study: Simulation) -> tuple[str, str]:
    """What one simulation is, and several."""
    return ("experiment", "experiments") if study.is_anchoring else ("person", "people")


def citation_of(study: Simulation) -> str:
    return prose.ANCHORING_PAPER if study.is_anchoring else prose.AGENTS_BOOK


def describe(layout: pd.DataFrame, study: Simulation, procedure: Procedure) -> str:
    """The rows of a simulator's layout, as a phrase."""
    if study.is_anchoring:
        groups = "; ".join(
            prose.counted(row["people"], "person", "people")
            + f" with {prose.number(row['trials'])} answer{'' if row['trials'] == 1 else 's'} each"
            + ("" if row["part"] == WHOLE else f" in {prose.text(row['part'])}")
            for row in layout.to_dict("records")
        )
        if procedure.distances is None:
            return f"{groups}, with the anchors of the study's data"
        distances = prose.joined(f"{distance:g}" for distance in procedure.distances)
        return f"{groups}, with anchors at {distances} belief SDs"
    return "; ".join(
        f"{prose.counted(round(row['trials']), 'episode')} of {prose.text(row['part'])}"
        for row in layout.to_dict("records")
    )


def expectations(procedure: Procedure) -> str:
    """What the conditions expect of their median people, as a phrase. Blank if nothing."""
    return prose.joined(
        f"{key} {' to '.join(f'{end:g}' for end in ends)}"
        + ("" if label == WHOLE else f" in {prose.text(label)}")
        for label, condition in (procedure.conditions or {}).items()
        for key, ends in condition.root.items()
        if ends
    )


def priors(study: Simulation, models: Sequence[str]) -> list[str]:
    """Sentences for the methods paragraph."""
    if not isinstance(study.study, ChoicesSubject):
        return []
    whole = study.study.whole_models()
    return [f"The model {prose.text(name)} had {priors_in_words(whole[name])}." for name in models]


def assumptions(study: Simulation) -> str:
    if study.is_anchoring:
        return (
            "These results hold if people follow one of the models, with parameters as in the "
            "priors, and if each item's belief and the step size are known exactly. They are for "
            "the fit to single answers, with different people in each condition. Group summaries "
            "hold less."
        )
    return (
        "These results hold if people follow one of the models, with parameters as in the priors "
        "that stay the same from task to task, and if they play every episode to its end. Each "
        "episode's hidden world, if any, is drawn anew from the task's own belief."
    )
