"""The ways to write several numbers, and a prior over them."""

import math
from typing import Annotated, ClassVar, Generic, Self, TypeVar

from pydantic import BeforeValidator, Field, GetJsonSchemaHandler, model_validator
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from biaslab.settings.base import Finite, NonNegative, Settings, fault_at

T = TypeVar("T")
MOST_RANGE_VALUES = 100_000
_RANGE_KEYS = {"from", "to", "count", "log"}
_PRIOR_KEYS = {"values", "weights", "same_as"}


class Range(Settings):
    """Evenly spaced numbers, both ends included."""

    first: Finite = Field(alias="from", description="The first value.")
    last: Finite = Field(alias="to", description="The last value.")
    count: int = Field(ge=2, le=MOST_RANGE_VALUES, description="How many values.")
    log: bool = Field(False, description="Space the values by equal ratios.")

    @model_validator(mode="after")
    def _check_ends(self) -> Self:
        if self.last <= self.first:
            raise fault_at("to", f"{self.last:g} is not above `from`. Put the smaller end first.")
        if self.log and self.first <= 0:
            raise fault_at("from", "a log range cannot reach 0. Start above 0, or drop `log`.")
        return self

    def values(self) -> list[float]:
        gaps = self.count - 1
        if self.log:
            exact = [self.first * (self.last / self.first) ** (i / gaps) for i in range(gaps + 1)]
        else:
            exact = [(self.first * (gaps - i) + self.last * i) / gaps for i in range(gaps + 1)]
        # Rounding makes 0.3 come out as typed, so that it labels and joins cleanly.
        return [float(f"{value:.12g}") for value in exact]


def _as_list(written: object) -> object:
    if isinstance(written, dict):
        return Range.model_validate(written).values()
    if hasattr(written, "tolist"):
        written = written.tolist()
    return list(written) if isinstance(written, list | tuple | range) else [written]


Several = Annotated[
    tuple[T, ...],
    Field(min_length=1),
    BeforeValidator(_as_list, json_schema_input_type=float | list[float] | Range),
]
"""One number, a list or a range, such as `Several[Positive]`."""

Numbers = Several[Finite]


class Prior(Settings, Generic[T]):
    """A fixed value, a list (uniform), a range, values with weights, or a tie to another prior."""

    mappings_are_values: ClassVar[bool] = False
    """Set in a subclass whose values are mappings, so that a lone mapping is a fixed value."""

    values: tuple[T, ...] = Field((), description="The values that the parameter may take.")
    weights: tuple[NonNegative, ...] = Field(
        (), description="One per value, in any scale. Equal by default."
    )
    same_as: str | None = Field(None, description="Always equal to the parameter of this name.")

    @property
    def is_free(self) -> bool:
        return len(self.values) > 1

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, written: object) -> object:
        if isinstance(written, Prior):
            return written.model_dump()
        if not isinstance(written, dict):
            return {"values": _as_list(written)}
        if written.keys() & _PRIOR_KEYS and written.keys() & _RANGE_KEYS:
            raise ValueError("a range and weights are mixed. Put the range under `values`.")
        if written.keys() & _PRIOR_KEYS:
            return {
                key: _as_list(value) if key in ("values", "weights") else value
                for key, value in written.items()
            }
        if cls.mappings_are_values:
            return {"values": [written]}
        return {"values": _as_list(written)} if written.keys() & _RANGE_KEYS else written

    @model_validator(mode="after")
    def _settle_weights(self) -> Self:
        if self.same_as is not None:
            if self.values or self.weights:
                raise ValueError("`same_as` goes alone. Remove it, or `values` and `weights`.")
            return self
        if not self.values:
            raise ValueError("the prior has no values. Give at least one.")
        weights = self.weights or (1.0,) * len(self.values)
        if len(weights) != len(self.values):
            raise fault_at(
                "weights",
                f"{len(weights)} weights for {len(self.values)} values. Give one weight per value.",
            )
        if not any(weights):
            raise fault_at("weights", "all weights are 0. Make at least one positive.")
        values, shares = _distinct(self.values, weights)
        object.__setattr__(self, "values", values)
        object.__setattr__(self, "weights", shares)
        return self

    @classmethod
    def __get_pydantic_json_schema__(
        cls, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        full = handler.resolve_ref_schema(handler(schema))
        values = full["properties"]["values"]
        span = Range.model_json_schema()
        longhand = {
            **full,
            "properties": {**full["properties"], "values": {"anyOf": [values, span]}},
        }
        full.clear()
        full.update(anyOf=[values["items"], values, span, longhand], description=Prior.__doc__)
        return full


def _distinct(
    values: tuple[T, ...], weights: tuple[float, ...]
) -> tuple[tuple[T, ...], tuple[float, ...]]:
    """The values that have weight, each once, with weights that sum to one."""
    firsts: dict[str, T] = {}
    sums: dict[str, float] = {}
    for value, weight in zip(values, weights, strict=True):
        if weight > 0:
            firsts.setdefault(repr(value), value)
            sums[repr(value)] = sums.get(repr(value), 0.0) + weight
    total = math.fsum(sums.values())
    # Weights that already sum to one stay as they are, so that a saved prior reloads unchanged.
    scale = 1.0 if math.isclose(total, 1.0, rel_tol=1e-14) else total
    return tuple(firsts.values()), tuple(weight / scale for weight in sums.values())
