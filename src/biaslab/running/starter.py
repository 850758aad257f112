"""Writes the folder that `biaslab init` starts a user with."""

from pathlib import Path

from biaslab.errors import InputError
from biaslab.running.schema import schema_text


def write_starter(example: Path, folder: Path) -> list[str]:
    """Copy the example's files. Returns the names."""
    files = sorted(path for path in example.iterdir() if path.is_file())
    return write_new({path.name: path.read_bytes() for path in files}, folder)


def write_new(files: dict[str, bytes], folder: Path) -> list[str]:
    """Write the files and the schema. Never overwrites. Returns the names."""
    contents = files | {"config.schema.json": schema_text().encode()}
    for name in contents:
        if (folder / name).exists():
            raise InputError(f"{folder / name}: the file exists already. Choose a new folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in contents.items():
            (folder / name).write_bytes(content)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. Choose another folder.") from None
    return list(contents)
