"""Faults in a whole model, each as the key inside the model and a message."""

import math

from pydantic import ValidationError

from biaslab.errors import listed, suggest
from biaslab.models.settings import DEFAULTS, PLANNER_ONLY, Model, Priors
from biaslab.planning.task import Task
from biaslab.tasks.bernoulli_bandit import BernoulliBandit

Fault = tuple[str, str]
_QUANTITIES = (
    "log_evidence",
    "model_probability",
    "p_biased",
    "p_reward_bound_finite",
    "p_update_bound_finite",
    "reward_bound_if_finite",
    "update_bound_if_finite",
    "work_last_minute",
)


def find_fault(model: Model) -> Fault | None:
    """The first fault that the model has in any task."""
    own = DEFAULTS[model.rule]
    for name in Priors.model_fields:
        is_used = name in own or (name in PLANNER_ONLY and model.rule == "planner")
        if getattr(model, name) and not is_used:
            return name, f"the rule {model.rule!r} has no such parameter. Use {listed(own)}."
        if name in own and own[name] is None and getattr(model, name) is None:
            return name, f"the rule {model.rule!r} needs a prior for this. Add one."
    for feature in model.utility:
        if feature in Priors.model_fields or feature in _QUANTITIES:
            return f"utility.{feature}", (
                "this names a parameter or a result, so it cannot name a feature. "
                "Move it out of `utility`, or rename the feature."
            )
    if model.belief and model.belief.same_as:
        return "belief", "a belief cannot be tied to a number. Give a weight per world."
    for name, prior in model.numeric_priors().items():
        if prior.same_as is not None and (message := _tie_fault(model, name)):
            return model.key_of(name), message
    if _departs(model, "planning_cost", 0) and _departs(model, "reward_bound", math.inf):
        return "planning_cost", (
            "an agent with this cost chooses its own `reward_bound`. Keep one of the two, or "
            "switch a shared one off with `planning_cost: 0` or `reward_bound: .inf`."
        )
    return None


def _departs(model: Model, name: str, default: float) -> bool:
    prior = getattr(model, name)
    return prior is not None and prior.values != (default,)


def _tie_fault(model: Model, name: str) -> str | None:
    try:
        leader = model.leader(name)
    except ValueError as error:
        return str(error)
    prior = {name: list(model.numeric_priors()[leader].values)}
    try:
        Priors.model_validate({"utility": prior} if name in model.utility else prior)
    except ValidationError:
        return f"{leader!r} takes values that {name!r} cannot. Give it a prior of its own."
    return None


def find_task_fault(model: Model, task: Task) -> Fault | None:
    """The first way in which the model does not suit this task."""
    if model.rule == "constant_chance" and "work" not in task.actions:
        return "rule", "this rule needs a task with the action 'work'. Use `random` instead."
    if model.rule != "planner":
        return None
    if not model.utility and not isinstance(task, BernoulliBandit):
        return "utility", f"the agent wants nothing. Give a weight to {listed(task.features)}."
    for feature in model.utility:
        if feature not in task.features:
            hint = suggest(feature, task.features)
            if feature == "late_cost" and "work_cost" in task.features:
                hint = "Give the task `late_days`, or remove this."
            return f"utility.{feature}", f"the task has no such feature. {hint}"
        if feature.removeprefix("belief_") in set(task.worlds) - {feature}:
            return f"utility.{feature}", "this names the belief in a world. Rename the feature."
    for belief in model.belief.values if model.belief else ():
        for world in belief:
            if world not in task.worlds:
                return "belief", f"the task has no world {world!r}. {suggest(world, task.worlds)}"
    return None
