"""The priors of a model's fit. All are continuous: a list gives a prior's quantiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from biaslab.arrays import Floats
from biaslab.inference.priors import Continuous
from biaslab.models.anchoring.base import AnchoringModel
from biaslab.studies.anchoring.process.settings import AnswerPriors

STEP_DOUBT = 0.9
"""The prior SD of the logarithm of the step, around the study's `proposal_sd`."""


@dataclass(frozen=True)
class Listed(Continuous):
    """Each gap between two neighbouring values is as likely as any other. One value is fixed."""

    values: tuple[float, ...]

    def __post_init__(self) -> None:
        pass

    @classmethod
    def of(cls, values: Sequence[float]) -> "Listed":
        ordered = tuple(sorted(map(float, set(values))))
        return cls("uniform", ordered[0], ordered[-1], ordered)

    def value(self, scores: ArrayLike) -> Floats:
        return np.asarray(np.interp(ndtr(np.asarray(scores, float)), self._levels, self.values))

    def score(self, values: ArrayLike) -> Floats:
        return np.asarray(ndtri(np.interp(np.asarray(values, float), self.values, self._levels)))

    @cached_property
    def _levels(self) -> Floats:
        return np.linspace(0, 1, len(self.values))


def is_free(prior: Continuous) -> bool:
    return not isinstance(prior, Listed) or len(prior.values) > 1


def priors_of(
    model: AnchoringModel, stated: AnswerPriors, proposals: Sequence[float]
) -> dict[str, Continuous]:
    """For `step`, `median` (the model's own parameter), `spread`, `noise` and `lapse`."""
    logs = np.log(proposals)
    usual = float(np.exp(logs.mean()))
    step = Continuous("log_normal", usual, max(STEP_DOUBT, float(np.ptp(logs)) / 3))
    median = _stated(stated, model.parameter) or (model.prior(usual) if model.parameter else None)
    return {
        "step": _stated(stated, "proposal_sd") or step if model.takes_steps else Listed.of([usual]),
        "median": median or Listed.of([0]),
        "spread": Listed.of(stated.spread if median and is_free(median) else [0]),
        "noise": Listed.of(stated.noise),
        "lapse": Listed.of(stated.lapse),
    }


def _stated(stated: AnswerPriors, name: str) -> Continuous | None:
    if (prior := stated.stated(name)) is None:
        return None
    return Continuous(*prior.family) if prior.family else Listed.of(prior.values)
