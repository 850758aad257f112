"""Hashes of code and data, because Snakemake sees neither imports nor backdated files."""

import ast
import hashlib
from functools import cache
from pathlib import Path

from biaslab.running.record import versions

_SOURCE = Path(__file__).parents[2]


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@cache
def code_hash(module: str) -> str:
    """A hash of the module, its imports from this package, its templates and the versions."""
    reached: set[str] = set()
    waiting = {module}
    while waiting:
        reached |= waiting
        waiting = {name for one in waiting for name in _imports(one)} - reached
    sources = [path for name in sorted(reached) if (path := _source_of(name))]
    if "biaslab.report.templates" in reached:
        folders = {path.parent for path in sources}
        kind = _SOURCE.joinpath(*module.split(".")[:3])
        beside = {path for folder in folders for path in folder.glob("*.jinja")}
        sources += sorted(beside | set(kind.rglob("*.jinja")))
    hashes = map(file_hash, sources)
    return text_hash(" ".join([*hashes, *versions().values()]))


def _source_of(module: str) -> Path | None:
    base = _SOURCE.joinpath(*module.split("."))
    return next((p for p in (base.with_suffix(".py"), base / "__init__.py") if p.is_file()), None)


@cache
def _imports(module: str) -> frozenset[str]:
    path = _source_of(module)
    # The top level only names the public API, which no step uses.
    if path is None or module == "biaslab":
        return frozenset()
    names: set[str] = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.add(node.module)
            names.update(f"{node.module}.{alias.name}" for alias in node.names)
    return frozenset(name for name in names if name.split(".")[0] == "biaslab")
