"""What a series follows: free parameters, the mass on biased agents, and predictions."""

from functools import lru_cache

import numpy as np
import pandas as pd

from biaslab.arrays import Floats
from biaslab.models.settings import REWARD_RULES
from biaslab.studies.choices.hypotheses import Hypotheses
from biaslab.studies.choices.scoring import Scorer
from biaslab.studies.choices.settings import Limits
from biaslab.studies.choices.submissions import as_daily_choices
from biaslab.studies.choices.trials import Tasks, Trials, follow
from biaslab.tasks.procrastination import Procrastination, procrastination


def followed(hypotheses: Hypotheses, trials: Trials, limits: Limits) -> dict[str, Floats]:
    """Each quantity's value per hypothesis, always finite. `reported` reads their means."""
    values = {}
    for name in hypotheses.free:
        column = hypotheses.column(name)
        values[name] = np.where(finite := np.isfinite(column), column, 0.0)
        if not finite.all():
            values[f"p_{name}_finite"] = finite.astype(float)
            values[f"{name} is infinite"] = (~finite).astype(float)
    if hypotheses.model.rule == "planner":
        values["p_biased"] = hypotheses.is_biased(trials.horizon, trials.learns).astype(float)
    task = trials.tasks.usual
    can_predict = trials.tasks.has_deadline and hypotheses.model.rule not in REWARD_RULES
    if isinstance(task, Procrastination) and can_predict:
        values["work_last_minute"] = _work_last_minute(hypotheses, task, limits)
    return values


def implied(hypotheses: Hypotheses, tasks: Tasks) -> dict[str, float]:
    """The utility weights and beliefs that a planner's priors leave unsaid."""
    model, task = hypotheses.model, tasks.usual
    if model.rule != "planner":
        return {}
    values = dict.fromkeys(task.features, 0.0) | ({} if model.utility else {"reward": 1.0})
    if model.belief or all(other.belief == task.belief for other in tasks.by_condition.values()):
        own = {} if model.belief else task.belief
        values |= {f"belief_{world}": own.get(world, 0.0) for world in task.worlds}
    return values


def reported(means: dict[str, Floats], hypotheses: Hypotheses) -> dict[str, Floats]:
    """The means as results show them. Any mass on an infinite bound makes its mean infinite."""
    shown = dict(means)
    for name in hypotheses.free:
        if np.isinf(hypotheses.parameters[name].values).any():
            unbounded, finite = shown.pop(f"{name} is infinite"), means[f"p_{name}_finite"]
            shown[name] = np.where(unbounded > 0, np.inf, means[name])
            shown[f"{name}_if_finite"] = means[name] / np.where(finite > 0, finite, np.nan)
            shown[f"p_{name}_finite"] = np.minimum(finite, 1.0)
    for name in shown.keys() & {"p_biased", "sophisticated", "work_last_minute"}:
        shown[name] = np.minimum(shown[name], 1.0)
    return shown


def _work_last_minute(hypotheses: Hypotheses, task: Procrastination, limits: Limits) -> Floats:
    """The chance of working on the deadline day, having waited until then."""
    scorer = Scorer(hypotheses, _last_minute(task.deadline, task.late_days), limits)
    return np.concatenate([np.exp(log_p[0]) for _, log_p in scorer.chunks()])


@lru_cache(maxsize=8)
def _last_minute(deadline: int, late_days: int) -> Trials:
    """That one choice, which is the same for every model."""
    labels = dict.fromkeys(("participant", "condition", "episode", "source"), "")
    numbers = {"episode_index": 0, "line": 0, "deadline": deadline, "day": deadline}
    days = as_daily_choices(pd.DataFrame([labels | numbers]), np.array([late_days]))
    return follow(days, Tasks(procrastination(deadline, late_days))).last_choice()
