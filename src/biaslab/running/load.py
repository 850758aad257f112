"""From the shipped config and a user's to the checked studies that a run builds."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import yaml
from pydantic import BaseModel, Field

from biaslab.errors import InputError, listed, suggest
from biaslab.running.documents import BLOCKS_OF_TEXT, read_document
from biaslab.running.inheritance import Swap, WrittenStudies
from biaslab.settings.base import Settings
from biaslab.settings.files import TableFile
from biaslab.settings.messages import validated
from biaslab.studies.kinds import KINDS

_FILE_KEYS = {"estimates", "anchors", "beliefs", "choices", "table"}
_FOLDER_NAME = re.compile(r"\w([\w .-]{0,58}\w)?")


class Document(Settings):
    """The top level of a config file."""

    seed: int = Field(0, ge=0, description="Each study's seed comes from this and its name.")
    studies: dict[str, object] | None = Field(
        None, description="The studies to build, by name. Without it, the shipped ones."
    )


@dataclass(frozen=True)
class Project:
    seed: int
    studies: Mapping[str, Settings]

    def seed_of(self, study: str) -> int:
        digest = hashlib.sha256(f"{self.seed}/{study}".encode()).digest()
        return int.from_bytes(digest[:8]) >> 1


def load_project(
    shipped_file: Path, user: Mapping[str, object], user_files: Sequence[Path] = ()
) -> Project:
    """`user` is what Snakemake gathered from `user_files` and from `--config`.

    Its key `set` lists swaps such as `studies.burn_in.proposal_sd=0.5`.
    """
    for path in user_files:
        read_document(path)
    user = dict(user)
    swaps = user.pop("set", [])
    written = read_document(shipped_file)
    origin = ", ".join(path.name for path in user_files) or "the command line"
    if not user:
        origin = shipped_file.name + (" with --set" if swaps else "")
    try:
        return _checked(written, shipped_file.parent, user, swaps)
    except InputError as error:
        raise InputError(f"{origin}: {error}") from None


def load_study(shipped_file: Path, name: str, keys: Mapping[str, object], seed: int) -> Project:
    """A project of one study, from the arguments of `analyse`."""
    user: dict[str, object] = {"seed": seed, "studies": {name: dict(keys)}}
    try:
        return _checked(read_document(shipped_file), shipped_file.parent, user, [])
    except InputError as error:
        raise InputError(str(error).removeprefix(f"studies.{name}.")) from None


def _checked(written: object, root: Path, user: dict[str, object], swaps: object) -> Project:
    shipped = validated(Document, written)
    study_swaps = _parse_swaps(swaps, user)
    own = validated(Document, user)
    blocks = {name: _anchored(block, root) for name, block in (shipped.studies or {}).items()}
    if "studies" in user:
        studies = WrittenStudies(own.studies or {}, WrittenStudies(blocks), study_swaps)
    else:
        studies = WrittenStudies(blocks, None, study_swaps)
    _check_names(list(studies.blocks), list(study_swaps))
    typed = {name: _typed(name, studies.resolve(name), name in blocks) for name in studies.blocks}
    _check_files(typed)
    return Project(own.seed if user else shipped.seed, typed)


def _parse_swaps(swaps: object, top: dict[str, object]) -> dict[str, list[Swap]]:
    """The swaps by study. Swaps of top-level keys go straight into `top`."""
    by_study: dict[str, list[Swap]] = {}
    for swap in swaps if isinstance(swaps, list) else [swaps]:
        dotted, equals, text = str(swap).partition("=")
        keys = dotted.strip().split(".")
        if equals and not text.strip():
            raise InputError(f"--set {swap}: the value is empty. Give one, or null to remove it.")
        is_text = set(keys[2:]) & set(BLOCKS_OF_TEXT) and text != "null"
        try:
            value = yaml.load(text, yaml.BaseLoader if is_text else yaml.SafeLoader)
        except (yaml.YAMLError, ValueError):
            raise InputError(f"--set {swap}: the value is not YAML. Put text in quotes.") from None
        if equals and len(keys) > 2 and keys[0] == "studies":
            by_study.setdefault(keys[1], []).append((keys[2:], value))
        elif equals and len(keys) == 1:
            top[keys[0]] = value
        else:
            raise InputError(f"--set {swap}: write it as studies.STUDY.KEY=VALUE or seed=VALUE.")
    return by_study


def _anchored(block: object, root: Path) -> object:
    """The block with its files' paths starting at `root`."""
    if not isinstance(block, dict):
        return block
    anchored: dict[object, object] = {}
    for key, value in block.items():
        if key in _FILE_KEYS and isinstance(value, str):
            anchored[key] = str(root / value)
        elif key in _FILE_KEYS and isinstance(value, dict) and isinstance(value.get("path"), str):
            anchored[key] = {**value, "path": str(root / value["path"])}
        else:
            anchored[key] = _anchored(value, root)
    return anchored


def _check_names(names: Sequence[str], swapped: Sequence[str]) -> None:
    if not names:
        raise InputError("studies: there are none. Add a study, or remove the key.")
    folders = {"gallery": "the gallery"}
    for name in names:
        if not _FOLDER_NAME.fullmatch(name):
            raise InputError(
                f"studies: {name!r} cannot name a folder. Use up to 60 letters, digits and "
                "underscores, with spaces, dots or hyphens only between them."
            )
        if taken := folders.get(name.casefold()):
            raise InputError(f"studies.{name}: {taken} has that folder. Choose another name.")
        folders[name.casefold()] = f"the study {name!r}"
    for name in swapped:
        if name not in names:
            raise InputError(f"studies.{name}: there is no such study. {suggest(name, names)}")


def _typed(name: str, block: Mapping[str, object], is_shipped_name: bool) -> Settings:
    key, kind = f"studies.{name}", block.get("kind")
    for word in block.keys() - {"kind"}:
        if close := get_close_matches(str(word), ["kind", "extends"], n=1, cutoff=0.75):
            raise InputError(f"{key}.{word}: unknown key. Did you mean {close[0]!r}?")
    if kind is None and is_shipped_name:
        raise InputError(
            f"{key}.kind: this key is required. To change the shipped study, add `extends: {name}`."
        )
    if kind is None:
        raise InputError(
            f"{key}.kind: this key is required. Use one of {listed(KINDS)}, "
            "or start from another study with `extends`."
        )
    if not isinstance(kind, str) or kind not in KINDS:
        raise InputError(f"{key}.kind: {kind!r} is not a kind of study. {suggest(kind, KINDS)}")
    return validated(KINDS[kind], block, key)


def _check_files(studies: Mapping[str, Settings]) -> None:
    rebuilt = {Path("results", name).resolve() for name in studies}
    for key, path in files_in(studies, "studies"):
        if not path.is_file():
            raise InputError(
                f"{key}: there is no file {str(path)!r}. "
                f"Check the path; a relative one starts at {Path.cwd()}."
            )
        if rebuilt.intersection(path.resolve().parents):
            raise InputError(
                f"{key}: {str(path)!r} lies among the results that this run may overwrite. "
                "Copy it out of results/, and name the copy."
            )


def files_in(settings: object, key: str = "", *, expand: bool = True) -> Iterator[tuple[str, Path]]:
    """Every file that the settings name, with its dotted key; unexpanded, patterns as written."""
    if isinstance(settings, TableFile) and expand:
        yield from ((key, path) for path in settings.files())
    elif isinstance(settings, Path):
        yield key.removesuffix(".path"), settings
    elif isinstance(settings, BaseModel | Mapping):
        for name, value in dict(settings).items():
            yield from files_in(value, f"{key}.{name}", expand=expand)
    elif isinstance(settings, list | tuple):
        for value in settings:
            yield from files_in(value, key, expand=expand)
