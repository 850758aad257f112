"""Which `choices` studies get the findings that only some tasks have."""

from biaslab.studies.choices.settings import ChoiceExport, Limits, Presentation
from biaslab.studies.choices.simulated_settings import Simulation
from biaslab.tasks.settings import BernoulliBanditTask, GridworldTask


class Extras(ChoiceExport, Limits, Presentation):
    """What those findings need."""


def is_simulated(study: ChoiceExport) -> bool:
    return isinstance(study.choices, Simulation)


def is_gridworld(study: ChoiceExport) -> bool:
    return isinstance(study.task, GridworldTask)


def models_of_both_bounds(study: ChoiceExport) -> list[str]:
    """The models of a Bernoulli bandit in which both bounds are free."""
    return [
        name
        for name, model in study.whole_models().items()
        if isinstance(study.task, BernoulliBanditTask)
        and all(prior and prior.is_free for prior in (model.reward_bound, model.update_bound))
    ]
