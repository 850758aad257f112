"""A model's priors as plain text, for any kind of study that has models of choices."""

import itertools
import math

from biaslab.models.settings import HABITS, ModelSettings
from biaslab.report.prose import joined, number
from biaslab.settings.priors import Prior

_MOST_VALUES = 10
_FAMILIES = {
    "normal": "normal with mean {} and SD {}",
    "log_normal": "log-normal with median {} and an SD of the logarithm of {}",
    "logit_normal": "logit-normal with median {} and an SD of the logit of {}",
    "log_log_normal": "with median {} and a log-normal rate, whose logarithm has an SD of {}",
    "uniform": "uniform from {} to {}",
    "log_uniform": "log-uniform from {} to {}",
}


def priors_in_words(model: ModelSettings) -> str:
    phrases = [
        f"{name} {_prior(prior)}"
        for name, prior in model.numeric_priors().items()
        if model.departs(name) or prior.is_free or not (model.plans or name in HABITS)
    ]
    if belief := model.belief:
        options = (
            f"({', '.join(f'{world} {number(share)}' for world, share in one.items())})"
            + (f" with probability {number(weight)}" if belief.is_free else "")
            for one, weight in zip(belief.values, belief.weights, strict=True)
        )
        phrases.append(f"belief {' or '.join(options)}")
    return "; ".join(phrases) or "no parameters"


def _prior(prior: Prior[float]) -> str:
    if prior.same_as is not None:
        return f"equal to {prior.same_as}"
    if prior.family:
        family, first, second = prior.family
        return _FAMILIES[family].format(number(first, 6), number(second, 6))
    values = [str(v).lower() if isinstance(v, bool) else number(v, 6) for v in prior.values]
    if not prior.is_free:
        return f"fixed at {values[0]}"
    if len(set(prior.weights)) > 1:
        return f"on {joined(values)} with probabilities {joined(map(number, prior.weights))}"
    spacing = _spacing(prior.values) if len(values) > _MOST_VALUES else None
    if spacing:
        return f"uniform on {len(values)} {spacing} values from {values[0]} to {values[-1]}"
    return f"uniform on {joined(values)}"


def _spacing(values: tuple[float, ...]) -> str | None:
    scales = {"evenly spaced": list(values)}
    if min(values) > 0:
        scales["log-spaced"] = [math.log(value) for value in values]
    for name, points in scales.items():
        gaps = [after - before for before, after in itertools.pairwise(points)]
        if all(math.isclose(gap, gaps[0], rel_tol=1e-6) for gap in gaps):
            return name
    return None
