"""Settings of an `anchoring` study's fit to the whole distribution of single answers."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from biaslab.settings.base import NOT_YES_NO, Positive, Probability, Settings
from biaslab.settings.priors import Several

_MOST_VALUES = Field(max_length=200)
_MOST_COMBINATIONS = 50_000
Iterations = Annotated[int, Field(ge=0), NOT_YES_NO]
Lapse = Annotated[float, Field(gt=0, lt=1)]


class AnswerPriors(Settings):
    """The values that each parameter may take, all equally likely at first."""

    cost_ratio: Annotated[Several[Positive], _MOST_VALUES] | None = Field(
        default=None, description="Default: 56 from 0.001 to 0.5 times `proposal_sd`."
    )
    iterations: Annotated[Several[Iterations], _MOST_VALUES] | None = Field(
        default=None, description="Default: from 0 until the chains have about converged."
    )
    plausible_sds: Annotated[Several[Positive], _MOST_VALUES] | None = Field(
        default=None, description="Default: 32 from 0.2 to the farthest anchor, or to 4."
    )
    anchor_weight: Annotated[Several[Probability], _MOST_VALUES] | None = Field(
        default=None, description="Default: 41 from 0 to 1."
    )
    spread: Annotated[Several[Probability], _MOST_VALUES] = Field(
        default=(0.0, 0.02, 0.04, 0.07, 0.1, 0.15, 0.22, 0.33, 0.5),
        description="SD between people, as a share of the parameter's list. 0: all are alike.",
    )
    noise: Annotated[Several[Positive], _MOST_VALUES] = Field(
        default=(0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1.0, 1.25, 1.6, 2.0, 3.0),
        description="SD of the response noise, in belief SDs.",
    )
    lapse: Annotated[Several[Lapse], _MOST_VALUES] = Field(
        default=(0.001, 0.003, 0.01, 0.02, 0.04, 0.08, 0.15, 0.3),
        description="The share of answers that have nothing to do with the model.",
    )
    belief_draws: Annotated[int, NOT_YES_NO] = Field(
        default=40,
        ge=0,
        le=1000,
        description="Refits with resampled control answers. 0 takes the beliefs as known.",
    )

    def stated(self, parameter: str) -> tuple[float, ...] | None:
        """The values listed for a parameter, if any."""
        return getattr(self, parameter) if parameter in type(self).model_fields else None

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        count = len(self.spread) * len(self.noise) * len(self.lapse)
        if count > _MOST_COMBINATIONS:
            raise ValueError(
                f"`spread`, `noise` and `lapse` have {count:,} combinations. "
                f"List fewer values, for at most {_MOST_COMBINATIONS:,}."
            )
        return self


class SingleAnswers(Settings):
    single_answers: AnswerPriors = Field(
        default_factory=AnswerPriors, description="The fit to the distribution of single answers."
    )
