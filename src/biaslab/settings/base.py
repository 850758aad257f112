"""What all settings share: no unknown keys, no changes after loading."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


class Settings(BaseModel):
    """A block of the config, or the part of one that a job needs."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, ser_json_inf_nan="strings"
    )


def _refuse_yes_no(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(f"{str(value).lower()} is not a number. Write a number.")
    return value


Finite = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_refuse_yes_no)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_refuse_yes_no)]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False), BeforeValidator(_refuse_yes_no)]
Probability = Annotated[float, Field(ge=0, le=1), BeforeValidator(_refuse_yes_no)]
