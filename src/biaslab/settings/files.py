"""Where a table is, and how to read it."""

import sys
from collections.abc import Callable
from datetime import date
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    GetJsonSchemaHandler,
    PlainSerializer,
    SerializationInfo,
    WrapValidator,
    field_validator,
    model_validator,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from biaslab.settings.base import Settings

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xlsm", ".sav", ".zsav", ".dta")
_FRAME = "the data frame"


def _is_frame(value: object) -> bool:
    """Without importing pandas, which would slow every start of Snakemake."""
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def _keep_frame(value: object, as_path: Callable[[object], Path]) -> object:
    return value if _is_frame(value) else as_path(value)


def _dumped(value: object, info: SerializationInfo) -> object:
    return (_FRAME if _is_frame(value) else str(value)) if info.mode_is_json() else value


if TYPE_CHECKING:
    from pandas import DataFrame

    Source = Path | DataFrame
else:
    Source = Annotated[Path, WrapValidator(_keep_frame), PlainSerializer(_dumped)]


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
    """A file, or several with the same columns. A bare path stands for `{path: ...}`."""

    path: Source = Field(description="The file: CSV, TSV or Excel (.xlsx).")
    columns: dict[str, str] = Field(
        default={}, description="Our name for a column, and the file's: `{estimate: Answer}`."
    )
    where: dict[str, Texts] = Field(
        default={},
        description="Keep only rows where each column has this text, or one of a list of texts.",
    )
    missing: Texts | None = Field(
        default=None, description="Codes that stand for no answer, such as `[-99, timeout]`."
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

    @property
    def name(self) -> str:
        """What messages call the table."""
        return self.path.name if isinstance(self.path, Path) else _FRAME

    def files(self) -> list[Path]:
        """The files behind the table. A path that matches none stands for itself, as absent."""
        if not isinstance(self.path, Path):
            return []
        if self.path.is_file():
            return [self.path]
        if self.path.is_dir():
            found = [one for one in self.path.iterdir() if one.suffix.lower() in TABLE_SUFFIXES]
        else:
            found = [Path(one) for one in glob(str(self.path), recursive=True)]  # noqa: PTH207
        # Excel and macOS leave hidden files beside the real ones.
        shown = [one for one in found if one.is_file() and not one.name.startswith((".", "~$"))]
        return sorted(shown) or [self.path]

    @model_validator(mode="before")
    @classmethod
    def _accept_bare_path(cls, value: object) -> object:
        return {"path": value} if isinstance(value, str | Path) or _is_frame(value) else value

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
        if not self.name:
            raise ValueError("the path is empty. Name a CSV, TSV or Excel file.")
        return self
