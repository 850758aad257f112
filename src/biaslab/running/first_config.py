"""Writes a first config for a user's export: the best guess at its columns, and what is left."""

import json
import os
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from biaslab.errors import InputError, listed
from biaslab.running.export import Export, words
from biaslab.settings.files import FILL_IN
from biaslab.tables.layout import Header

_CONTROL = {"control", "ctrl", "kontrolle", "calibration", "none", "unanchored"}
_VERSIONS = _CONTROL | {"low", "lo", "high", "hi", "niedrig", "hoch", "anchor", "anchored"}
_AVERAGES = {"mean", "median", "estimate"}
_DELAY_COLUMNS = ("sooner_amount", "later_amount", "later_delay")
_MOST_ACTIONS = 10
_FEWEST_QUESTIONS = 3
# The keys of a study, each with its value and a comment. A value may be such a block.
Block = dict[str, tuple[object, str]]


def first_config(path: Path, folder: Path, kind: str | None = None) -> str:
    """The text of a config.yaml in `folder`."""
    path, folder = path.resolve(), folder.resolve()
    export = Export(path)
    if not len(export.rows):
        raise InputError(f"{path.name} has no rows below its header. Add the data.")
    kind = kind or _kind(export)
    file: Block = {"path": (_from(folder, path), "")}
    if kind == "anchoring":
        study = _anchoring(export, file, path, folder)
    else:
        study = _choices(export, file)
    name = "_".join(words(path.stem if path.is_file() or path.is_dir() else path.parent.name))
    name = name[:50].rstrip("_") or "study"
    lines = [
        "# yaml-language-server: $schema=config.schema.json",
        f"# A guess from the columns of {path.name!r}.",
        f"# Check it, replace any {FILL_IN}, run `biaslab`, and read results/{name}/summary.md.",
        "# Beside `path`, `where: {COLUMN: VALUE}` keeps some rows; `missing: [-99]` names codes.",
        "studies:",
        f"  {_flow(name)}:",
        *_lines({"kind": (kind, ""), **study}, depth=2),
    ]
    return "\n".join(lines) + "\n"


def _kind(export: Export) -> str:
    if any("anchor" in words(title) for title in export.titles):
        return "anchoring"
    found = export.find("action", "deadline", "day")
    if "action" in found and len(export.labels(found["action"])) <= _MOST_ACTIONS:
        return "choices"
    if "deadline" in found and "day" in found:
        return "choices"
    has_choices = len(_choice_questions(export)) > max(len(_number_questions(export)), 2)
    return "choices" if has_choices else "anchoring"


def _anchoring(export: Export, file: Block, path: Path, folder: Path) -> Block:
    found = export.find("participant", "item", "anchor", "estimate", "condition")
    questions = [title for title in _number_questions(export) if title not in found.values()]
    if "item" in found:
        questions = [one for one in questions if {*words(one)} - _VERSIONS <= _AVERAGES]
    if questions and not ("estimate" in found and ("item" in found or "anchor" in found)):
        found.pop("estimate", None)
        wide: Block = {title: (_question(export, title, found), "") for title in questions}
        left_out = [one for one in export.titles if one not in {*questions, *found.values()}]
        remark = "a control has no anchor" + (f". Left out: {listed(left_out)}" if left_out else "")
        file |= _columns(found) | {"wide": (wide, remark)}
    else:
        file |= _columns(found, "item", "anchor", "estimate")
    study: Block = {"estimates": (file, "")}
    if "anchor" in found:
        labels = export.labels(found["anchor"])
        if not export.is_numeric(found["anchor"]) or labels in ({"0", "1"}, {"1", "2"}):
            remark = f"a table of item, anchor ({listed(sorted(labels))}) and value"
            study["anchors"] = _anchors_beside(path, found["anchor"], folder), remark
    return study


def _question(export: Export, title: str, found: Mapping[str, str]) -> dict[str, object]:
    own = words(title)
    stem = "_".join(word for word in own if word not in _VERSIONS)
    item = title if _VERSIONS.isdisjoint(own) else stem or FILL_IN
    holds: dict[str, object] = {} if "item" in found else {"item": item}
    if "anchor" not in found and _CONTROL.isdisjoint(own):
        holds["anchor"] = FILL_IN
        for other in _anchor_columns(export):
            if {*words(other)} - {"anchor"} <= {*own}:
                holds["anchor"] = {"column": other}
    return holds


def _anchor_columns(export: Export) -> list[str]:
    """Such as `wine_anchor`, but not `wine_low_anchor`, which holds answers."""
    return [
        title
        for title in export.titles
        if "anchor" in (own := words(title))
        and len(own) > 1
        and ("item" in export.find("item") or {*own} & _VERSIONS == {"anchor"})
    ]


def _anchors_beside(path: Path, label: str, folder: Path) -> object:
    for name in (f"{path.stem}_anchors.csv", "anchors.csv"):
        if (other := path.with_name(name)).is_file():
            if label != "anchor" and {label, "anchor"} <= set(Export(other).titles):
                return {
                    "path": _from(folder, other),
                    "columns": {"anchor": label, "value": "anchor"},
                }
            return _from(folder, other)
    return FILL_IN


def _choices(export: Export, file: Block) -> Block:
    found = export.find("participant", "condition", "episode", "action", "deadline", "day")
    if "action" not in found and "deadline" in found:
        priors = {
            "utility": {"reward": 4, "work_cost": -1, "wait_cost": -0.1},
            "alpha": [1, 2, 4, 8],
        }
        return {
            "task": ({"name": "procrastination"}, "dates also need a `start`"),
            "choices": (file | _columns(found, "deadline", "day"), ""),
            "priors": (priors, "what the work is worth and costs: check these"),
            "models": ({"unbiased": {}, "present_biased": {"beta": [0.2, 0.4, 0.6, 0.8]}}, ""),
        }
    found = export.find("participant", "condition", "action", *_DELAY_COLUMNS, "sooner_delay")
    if {*_DELAY_COLUMNS} <= found.keys():
        return {
            "task": ({"name": "intertemporal"}, "delays are in days, unless you set `delay_unit`"),
            "choices": (file | _columns(found, "action"), ""),
            "actions": (_sooner_and_later(export, found), "the file's label for each: check them"),
        }
    found = export.find("participant", "condition", "episode", "step", "action", "reward")
    if "action" not in found and len(questions := _choice_questions(export)) >= _FEWEST_QUESTIONS:
        file |= _columns(found) | {"wide": (questions, "a column per trial, in the order of play")}
    else:
        file |= _columns(found, "action")
    return {"task": ({"name": "trials"}, "each row is a trial"), "choices": (file, "")}


def _sooner_and_later(export: Export, found: Mapping[str, str]) -> dict[str, str]:
    """People wait more often where waiting pays more."""
    labels = sorted(export.labels(found["action"])) if "action" in found else []
    if len(labels) != 2:
        return {"sooner": FILL_IN, "later": FILL_IN}
    sooner, later, delay = (export.numbers(found[name]) for name in _DELAY_COLUMNS)
    with np.errstate(all="ignore"):
        gain = pd.Series((later - sooner) / (np.abs(sooner) * delay)).rank()
    ranks = gain.groupby(export.rows.labels(found["action"], blank_ok=True)).mean()
    first, second = sorted(labels, key=lambda label: ranks[label])
    return {"sooner": first, "later": second}


def _number_questions(export: Export) -> list[str]:
    fewest = min(_MOST_ACTIONS // 2, len(export.rows) // 2)
    return [
        title
        for title in export.questions()
        if export.is_numeric(title)
        and title not in _anchor_columns(export)
        and (len(export.labels(title)) > fewest or not _VERSIONS.isdisjoint(words(title)))
    ]


def _choice_questions(export: Export) -> list[str]:
    """The columns that share the commonest few labels."""
    labels = {title: frozenset(export.labels(title)) for title in export.questions()}
    few = Counter(one for one in labels.values() if 1 < len(one) <= _MOST_ACTIONS // 2)
    usual = max(few, key=few.__getitem__, default=frozenset())
    return [title for title, one in labels.items() if one and one <= usual]


def _columns(found: Mapping[str, str], *required: str) -> Block:
    mapped = {name: title for name, title in found.items() if not Header([title], {}).find(name)}
    mapped |= {name: FILL_IN for name in required if name not in found}
    return {"columns": (mapped, "our name: the file's")} if mapped else {}


def _from(folder: Path, path: Path) -> str:
    is_near = path != folder and path.is_relative_to(folder.parent)
    return Path(os.path.relpath(path, folder) if is_near else path).as_posix()


def _lines(block: Mapping[str, tuple[object, str]], depth: int) -> list[str]:
    lines = []
    for key, (value, remark) in block.items():
        start, comment = f"{'  ' * depth}{_flow(key)}:", remark and f"    # {remark}"
        if isinstance(value, dict) and any(isinstance(one, tuple) for one in value.values()):
            lines += [start + comment, *_lines(value, depth + 1)]
        else:
            lines.append(f"{start} {_flow(value)}{comment}")
    return lines


def _flow(value: object) -> str:
    """On one line, with quotes around any text that YAML could take for something else."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(one)}" for key, one in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    text = str(value)
    is_plain = re.fullmatch(r"[^\W\d][\w./-]*", text) and yaml.safe_load(text) == text
    return text if is_plain else json.dumps(value, ensure_ascii=False)
