"""Whether the timing of work tells present bias from a consistent wish to work later."""

from typing import Any, NamedTuple

import pandas as pd

from biaslab.models.hypotheses import Hypotheses
from biaslab.models.settings import ModelSettings
from biaslab.studies.choices.shown import Shown
from biaslab.studies.choices.summary.verdicts import allows

_ENOUGH_TASKS = 200
"""With fewer, the gap between a model and the data is mostly chance."""


class Timing(NamedTuple):
    """The best present-biased model against the best consistent one that delays, if any does."""

    biased: str
    rival: str = ""
    pair: dict[Any, Any] | None = None
    gaps: tuple[float, float, float] | None = None
    """In the share of work done: between the two, then between each and the data."""
    are_alike: bool = False
    """Whether the two are closer to each other than either is to the data."""
    is_tie: bool = False


def timing_of(shown: Shown) -> Timing | None:
    biased = [name for name in shown.ranked if allows(shown.models[name], "present_bias")]
    has_group = "first" in shown.whole("model_pairs")
    if "timing" not in shown.settings.task.extras or not biased or not has_group:
        return None
    rivals = [n for n in shown.ranked if n not in biased and _may_be_impatient(shown.models[n])]
    if not rivals:
        return Timing(biased[0])
    names, pairs = (biased[0], rivals[0]), shown.pooled("model_pairs")
    pair = pairs[pairs["first"].isin(names) & pairs["second"].isin(names)].to_dict("records")[0]
    gaps = _gaps(shown.pooled("behaviour"), *names)
    are_alike = gaps is not None and gaps[0] < min(gaps[1:])
    is_undecided = pair["undecided"] >= pair["favour_first"] + pair["favour_second"]
    return Timing(*names, pair, gaps, are_alike, are_alike or is_undecided)


def _may_be_impatient(model: Hypotheses) -> bool:
    delta, gain = (_values(model.model, name) for name in ("delta", "wait_cost"))
    return min(delta, default=1) < 1 or max(gain, default=0) > 0


def _values(model: ModelSettings, name: str) -> tuple[float, ...]:
    priors = model.numeric_priors()
    prior = priors[model.leader(name)] if name in priors else None
    return () if prior is None else prior.values or prior.reach


def _gaps(behaviour: pd.DataFrame, biased: str, rival: str) -> tuple[float, float, float] | None:
    done = behaviour[behaviour["measure"] == "worked_by_day"]
    one, other = (done[done["model"] == name].set_index("step") for name in (biased, rival))
    if one.empty or other.empty or one["occasions"].max() < _ENOUGH_TASKS:
        return None
    first, second = ((own["simulated"] - own["observed"]).abs().max() for own in (one, other))
    return (one["simulated"] - other["simulated"]).abs().max(), first, second
