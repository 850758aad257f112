"""Single values that `--set` swaps."""

from collections.abc import Collection, Mapping, Sequence

import yaml

from biaslab.errors import InputError
from biaslab.running.documents import BLOCKS_OF_TEXT, read_value

Swap = tuple[Sequence[str], object]
"""The keys that lead to a value inside a study, and its new value."""


def parse_swaps(swaps: object, top: dict[str, object]) -> dict[str, list[Swap]]:
    """The swaps by study. Swaps of top-level keys go straight into `top`."""
    studies = top.get("studies")
    by_study: dict[str, list[Swap]] = {}
    for swap in swaps if isinstance(swaps, list) else [swaps]:
        dotted, equals, text = str(swap).partition("=")
        keys = dotted.strip().split(".")
        if equals and not text.strip():
            raise InputError(f"--set {swap}: the value is empty. Give one, or null to remove it.")
        is_text = set(keys[2:]) & set(BLOCKS_OF_TEXT) and text != "null"
        try:
            value = yaml.load(text, yaml.BaseLoader) if is_text else read_value(text)
        except InputError as error:
            raise InputError(f"--set {swap}, {error}") from None
        except (yaml.YAMLError, ValueError):
            raise InputError(f"--set {swap}: the value is not YAML. Put text in quotes.") from None
        name, inside = _first_key(keys[1:] or [""], studies if isinstance(studies, Mapping) else ())
        if equals and inside and keys[0] == "studies":
            by_study.setdefault(str(name), []).append((inside, value))
        elif equals and len(keys) == 1:
            top[keys[0]] = value
        else:
            raise InputError(f"--set {swap}: write it as studies.STUDY.KEY=VALUE or seed=VALUE.")
    return by_study


def swapped(block: object, keys: Sequence[str], value: object) -> dict[str, object]:
    # Only a file may be written as one word and also have keys.
    as_file: dict[str, object] = {"path": block} if isinstance(block, str) else {}
    changed = dict(block) if isinstance(block, Mapping) else as_file
    key, inside = _first_key(keys, changed)
    if inside:
        changed[key] = swapped(changed.get(key), inside, value)
    elif value is None and key in changed:
        del changed[key]
    else:
        changed[key] = value
    return changed


def _first_key(words: Sequence[str], known: Collection[str]) -> tuple[str, Sequence[str]]:
    """The first key and the remaining words. A known key may hold dots, or be a number."""
    by_text = {str(key): key for key in known}
    for count in range(len(words), 0, -1):
        if (joined := ".".join(words[:count])) in by_text:
            return by_text[joined], words[count:]
    return words[0], words[1:]
