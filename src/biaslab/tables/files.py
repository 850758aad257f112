"""Opens a user's file, as bytes or as text."""

from io import BufferedReader
from pathlib import Path

from charset_normalizer import from_bytes

from biaslab.errors import InputError


def open_file(path: Path) -> BufferedReader:
    try:
        if not path.is_file():
            raise InputError(f"There is no file {path}. Check the path.")
        return path.open("rb")
    except OSError as error:
        raise InputError(
            f"{path} cannot be opened ({error.strerror}). "
            "Check its permissions, and close it in other programs."
        ) from None


def read_text(path: Path, encoding: str | None = None) -> str:
    with open_file(path) as stream:
        # The first encoding that fits should win, so the library's scoring of prose is off.
        match = from_bytes(
            stream.read(),
            cp_isolation=[encoding] if encoding else ["utf_8", "utf_16", "cp1252"],
            threshold=100,
            steps=1,
            chunk_size=1,
            preemptive_behaviour=False,
        ).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(
            f"{path.name} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "Save it as UTF-8, or set `encoding`. A workbook's name must end in .xlsx."
        )
    return text
