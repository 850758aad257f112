"""The steps of a `hidden_beliefs` study."""

from biaslab.studies.hidden_beliefs.settings import (
    HiddenBeliefsStudy,
    HiddenCriteria,
    HiddenExperiments,
)
from biaslab.studies.step import Step, summary_step

STUDY = HiddenBeliefsStudy
STEPS = [
    Step(
        "hidden_beliefs_experiments",
        ".analysis:hidden_beliefs_experiments",
        HiddenExperiments,
        tables=["experiments"],
        seeded=True,
        mem_mb=4000,
        minutes=60,
    ),
    Step(
        "hidden_beliefs_designs",
        ".analysis:hidden_beliefs_designs",
        HiddenCriteria,
        reads=["experiments"],
        tables=["designs"],
    ),
    Step(
        "hidden_beliefs_figures",
        ".figures:draw",
        HiddenCriteria,
        reads=["experiments", "designs"],
        figures=["designs_without_controls", "costs_without_controls", "centres_without_controls"],
    ),
    summary_step("hidden_beliefs_summary", HiddenBeliefsStudy),
]
