"""The kinds of study, by the name that the config's `kind` gives them."""

from biaslab.settings.anchoring import AnchoringStudy
from biaslab.settings.base import Settings
from biaslab.settings.choices import ChoicesStudy
from biaslab.settings.design import DesignStudy
from biaslab.settings.hard_problems import HardProblemsStudy
from biaslab.settings.hidden_beliefs import HiddenBeliefsStudy
from biaslab.settings.planning_cost import PlanningCostStudy
from biaslab.settings.recovery import RecoveryStudy
from biaslab.settings.tradeoff import TradeoffStudy

KINDS: dict[str, type[Settings]] = {
    "tradeoff": TradeoffStudy,
    "hard_problems": HardProblemsStudy,
    "anchoring": AnchoringStudy,
    "choices": ChoicesStudy,
    "hidden_beliefs": HiddenBeliefsStudy,
    "recovery": RecoveryStudy,
    "design": DesignStudy,
    "planning_cost": PlanningCostStudy,
}
