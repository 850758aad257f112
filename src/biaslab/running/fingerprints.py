"""Hashes of code and data, because Snakemake sees neither imports nor backdated files."""

import ast
import json
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from biaslab.running.ledger import STATE, digest, save_state, text_hash

_SOURCE = Path(__file__).parents[2]
_FOUND_BY_SCANNING = ("biaslab.models", "biaslab.tasks")


class _Outline(NamedTuple):
    logic: str
    imports: list[str]


@cache
def file_hash(path: Path, with_wording: bool) -> str:
    """Without its wording, a Python file counts by what it does."""
    return _outline(path).logic if path.suffix == ".py" and not with_wording else digest(path)


@cache
def code_hash(module: str, with_wording: bool) -> str:
    """A hash of the module, and of all that it imports from this package.

    The wording is docstrings, comments, messages of errors, descriptions of keys, and templates.
    """
    reached: set[str] = set()
    waiting = {module}
    while waiting:
        reached |= waiting
        waiting = {name for one in waiting for name in _needs(one)} - reached
    files = {path for name in reached if (path := _source_of(name))}
    if with_wording:
        files |= {path for folder in {file.parent for file in files} for path in _assets(folder)}
    return text_hash(" ".join(sorted(file_hash(path, with_wording) for path in files)))


@cache
def _source_of(module: str) -> Path | None:
    base = _SOURCE.joinpath(*module.split("."))
    return next((p for p in (base.with_suffix(".py"), base / "__init__.py") if p.is_file()), None)


@cache
def _assets(folder: Path) -> list[Path]:
    """Templates and style sheets: those of a folder's whole kind of study, or whole subpackage."""
    parts = folder.relative_to(_SOURCE).parts
    depth = 3 if parts[1:2] == ("studies",) else 2
    top = _SOURCE.joinpath(*parts[:depth])
    found = top.rglob("*") if len(parts) >= depth else top.iterdir()
    return [path for path in found if path.suffix in (".jinja", ".css", ".js")]


@cache
def _needs(module: str) -> list[str]:
    path = _source_of(module)
    # The top level only names the public API, which no step uses.
    if path is None or module == "biaslab":
        return []
    package = ".".join(module.split(".")[:2])
    scanned = _modules_in(package) if package in _FOUND_BY_SCANNING else []
    return [*_outline(path).imports, *scanned]


@cache
def _modules_in(package: str) -> list[str]:
    files = _SOURCE.joinpath(*package.split(".")).rglob("*.py")
    return [".".join(path.relative_to(_SOURCE).with_suffix("").parts) for path in files]


@cache
def _outline(path: Path) -> _Outline:
    """Kept on disk by the file's content, since parsing the package takes over a second."""
    stored = STATE / "outlines" / text_hash(digest(path) + file_hash(Path(__file__), True))
    with suppress(OSError, ValueError):
        return _Outline(*json.loads(stored.read_bytes()))
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):
        return _Outline(digest(path), [])  # The job that loads the file will name the line.
    imports: set[str] = set()
    logic = text_hash(repr(_logic(tree, imports)))
    outline = _Outline(logic, [name for name in imports if name.startswith("biaslab.")])
    save_state(stored, json.dumps(outline))
    return outline


def _logic(node: object, imports: set[str]) -> object:
    """The syntax without wording and positions. Adds what it imports to `imports`."""
    if isinstance(node, list):
        return [_logic(part, imports) for part in node if not _is_wording(part)]
    if not isinstance(node, ast.AST):
        return node
    if isinstance(node, ast.Import):
        imports.update(alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module:
        imports.update([node.module, *(f"{node.module}.{alias.name}" for alias in node.names)])
    elif isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
        return "raise", _logic(node.exc.func, imports)
    elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Field":
        node.keywords = [one for one in node.keywords if one.arg != "description"]
    return type(node).__name__, [
        _logic(getattr(node, name, None), imports) for name in node._fields
    ]


def _is_wording(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
