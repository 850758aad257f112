"""Where a table is, and how to read it."""

from datetime import date
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, GetJsonSchemaHandler, field_validator, model_validator
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from biaslab.settings.base import Settings


def _as_texts(value: object) -> object:
    """One value or several, undoing YAML's reading of dates, booleans and null."""
    values = value if isinstance(value, list | tuple) else [value]
    return tuple(
        "" if one is None else str(one) if isinstance(one, bool | date) else one for one in values
    )


Texts = Annotated[
    tuple[str, ...],
    Field(min_length=1),
    BeforeValidator(_as_texts, json_schema_input_type=str | float | bool | list[str | float]),
]


class TableFile(Settings):
    """A CSV, TSV or Excel file. A bare path stands for `{path: ...}`."""

    path: Path = Field(description="The file: CSV, TSV or Excel (.xlsx).")
    columns: dict[str, str] = Field(
        default={}, description="Our name for a column, and the file's: `{estimate: Answer}`."
    )
    where: dict[str, Texts] = Field(
        default={},
        description="Keep only rows where each column has this text, or one of a list of texts.",
    )
    sheet: str | None = Field(
        default=None,
        description="The name of the Excel sheet. Needed if several sheets have the columns.",
    )
    decimal: Literal[".", ","] | None = Field(
        default=None,
        description="The decimal mark. Needed if the file leaves open what `1.234` means.",
    )
    dates: Literal["day_first", "month_first"] | None = Field(
        default=None,
        description="The order in dates. Needed if the file leaves open what `01/02/2024` means.",
    )
    encoding: str | None = Field(
        default=None,
        description="The text encoding, such as `cp1250`. Default: Unicode or Western Windows.",
    )

    @model_validator(mode="before")
    @classmethod
    def _accept_bare_path(cls, value: object) -> object:
        return {"path": value} if isinstance(value, str | Path) else value

    @classmethod
    def __get_pydantic_json_schema__(
        cls, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        longhand = handler.resolve_ref_schema(handler(schema))
        longhand["type"] = ["string", "object"]
        return longhand

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except LookupError:
            raise ValueError(
                f"{name!r} is not a text encoding. Use a name such as utf-8, cp1250 or mac_roman."
            ) from None
        return name

    @model_validator(mode="after")
    def _check_path(self) -> Self:
        if not self.path.name:
            raise ValueError("the path is empty. Name a CSV, TSV or Excel file.")
        return self
