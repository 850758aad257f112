"""What the summaries of `recovery` and `design` studies both say."""

import pandas as pd

from biaslab import prose
from biaslab.experiments.simulation.simulator import WHOLE
from biaslab.settings.procedure import Simulation


def unit_of(study: Simulation) -> tuple[str, str]:
    """What one simulation is, and several."""
    return ("experiment", "experiments") if study.is_anchoring else ("person", "people")


def citation_of(study: Simulation) -> str:
    return prose.ANCHORING_PAPER if study.is_anchoring else prose.AGENTS_BOOK


def describe(layout: pd.DataFrame, study: Simulation) -> str:
    """The rows of a simulator's layout, as a phrase."""
    if study.is_anchoring:
        return "; ".join(
            prose.counted(row["people"], "person", "people")
            + f" with {prose.number(row['trials'])} answer{'' if row['trials'] == 1 else 's'} each"
            + ("" if row["part"] == WHOLE else f" in {prose.text(row['part'])}")
            for row in layout.to_dict("records")
        )
    return "; ".join(
        f"{prose.counted(round(row['trials']), 'episode')} of {prose.text(row['part'])}"
        for row in layout.to_dict("records")
    )


def assumptions(study: Simulation) -> str:
    if study.is_anchoring:
        return (
            "These results hold if people follow one of the models, with parameters as in the "
            "priors, and if each item's belief and the step size are known exactly. They are for "
            "the fit to single answers; group summaries hold less."
        )
    return (
        "These results hold if people follow one of the models, with parameters as in the priors "
        "that stay the same from task to task, and if they play every episode to its end."
    )
