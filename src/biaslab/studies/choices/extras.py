"""Which `choices` studies get the findings that only some tasks have."""

from biaslab.studies.choices.settings import ChoiceExport, Limits, Presentation
from biaslab.studies.choices.simulated_settings import Simulation

BOUNDS = ("reward_bound", "update_bound")


class Extras(ChoiceExport, Limits, Presentation):
    """What those findings need."""


def is_simulated(study: ChoiceExport) -> bool:
    return isinstance(study.choices, Simulation)


def is_gridworld(study: ChoiceExport) -> bool:
    return "paths" in study.task.extras


def models_of_both_bounds(study: ChoiceExport) -> list[str]:
    """The models of a Bernoulli bandit in which both bounds are free, and all priors are lists."""
    return [
        name
        for name, model in study.whole_models().items()
        if "bounds" in study.task.extras
        and model.plans
        and not model.continuous
        and all(model.numeric_priors()[bound].is_free for bound in BOUNDS)
    ]
