"""The ways to write several numbers, and a prior over them."""

import math
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar

from pydantic import (
    BeforeValidator,
    Field,
    GetJsonSchemaHandler,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from biaslab.settings.base import Finite, NonNegative, Settings, fault_at

T = TypeVar("T")
MOST_RANGE_VALUES = 100_000
_RANGE_KEYS = {"from", "to", "count", "log"}
_FAMILIES = {
    "normal": "[mean, sd]",
    "log_normal": "[median, sd of the log], both above 0",
    "logit_normal": "[median, sd of the logit], the median between 0 and 1",
    "log_log_normal": "[median, sd of log(-log)], the median between 0 and 1",
    "uniform": "[low, high]",
    "log_uniform": "[low, high], both above 0",
}
_PRIOR_KEYS = {"values", "weights", "same_as"}
_SCORES_REACHED = 5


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


Pair = Annotated[tuple[Finite, ...] | None, Field(min_length=1)]


class Prior(Settings, Generic[T]):
    """A fixed value, a list (uniform), a range, values with weights, a distribution or a tie."""

    mappings_are_values: ClassVar[bool] = False
    """Set in a subclass whose values are mappings, so that a lone mapping is a fixed value."""

    values: tuple[T, ...] = Field((), description="The values that the parameter may take.")
    weights: tuple[NonNegative, ...] = Field(
        (), description="One per value, in any scale. Equal by default."
    )
    same_as: str | None = Field(None, description="Always equal to the parameter of this name.")
    normal: Pair = Field(None, description="Continuous: `[mean, sd]`.")
    log_normal: Pair = Field(None, description="Continuous: `[median, sd of the log]`.")
    logit_normal: Pair = Field(None, description="Continuous: `[median, sd of the logit]`.")
    log_log_normal: Pair = Field(None, description="Continuous: `[median, sd of log(-log)]`.")
    uniform: Pair = Field(None, description="Continuous: `[low, high]`.")
    log_uniform: Pair = Field(None, description="Continuous: `[low, high]`, even in the log.")

    @property
    def is_free(self) -> bool:
        return len(self.values) > 1 or self.family is not None

    @property
    def family(self) -> tuple[Any, float, float] | None:
        """A continuous prior's name and two numbers."""
        given: Iterator[Any] = (
            (name, *pair) for name in _FAMILIES if (pair := getattr(self, name))
        )
        return next(given, None)

    @property
    def reach(self) -> tuple[float, float]:
        """The ends of a continuous prior, but for tails that no draw is likely to come from."""
        assert self.family
        name, first, second = self.family
        far = _SCORES_REACHED * second
        return {
            "normal": (first - far, first + far),
            "log_normal": (0.0, first * math.exp(min(far, 700))),
            "logit_normal": (0.0, 1.0),
            "log_log_normal": (0.0, 1.0),
        }.get(name, (first, second))

    @model_serializer(mode="wrap")
    def _dump_what_is_given(self, dump: SerializerFunctionWrapHandler) -> object:
        return {key: value for key, value in dump(self).items() if value}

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
        alone = [key for key in ("same_as", *_FAMILIES) if getattr(self, key) is not None]
        if alone and (alone[1:] or self.values or self.weights):
            raise ValueError(f"`{alone[0]}` goes alone. Remove it, or the prior's other keys.")
        if self.family and not _is_sound(*self.family):
            raise fault_at(
                alone[0], f"these numbers make no distribution. Give {_FAMILIES[alone[0]]}."
            )
        if alone:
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


def _is_sound(family: str, *pair: float) -> bool:
    if len(pair) != 2:
        return False
    least, most = {
        "normal": (-math.inf, math.inf),
        "uniform": (-math.inf, math.inf),
        "logit_normal": (0, 1),
        "log_log_normal": (0, 1),
    }.get(family, (0, math.inf))
    return least < pair[0] < most and pair[1] > (pair[0] if family.endswith("uniform") else 0)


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
