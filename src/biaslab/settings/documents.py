"""Reads config files as YAML."""

from pathlib import Path

import yaml

from biaslab.errors import InputError


class _UniqueKeyLoader(yaml.SafeLoader):
    """YAML keeps the last of two equal keys, which would drop a study or a prior in silence."""

    def compose_mapping_node(self, anchor: dict[object, yaml.Node]) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"the key {key.value!r} appears twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return node


def read_document(path: Path) -> dict[str, object]:
    try:
        document = yaml.load(path.read_text(encoding="utf-8-sig"), _UniqueKeyLoader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: the file is not UTF-8. Save it as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{path}, line {line}: {error.problem}. "
            "Check the keys, brackets and indentation (spaces, no tabs) there."
        ) from None
    except yaml.YAMLError:
        raise InputError(f"{path}: the file is not YAML. Save it as plain UTF-8 text.") from None
    if not isinstance(document, dict):
        raise InputError(f"{path}: the file has no keys. Start it with `studies:`.")
    return document
