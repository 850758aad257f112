"""The `trial` that models and tasks read: many trials at once, behind the look of one."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from biaslab.arrays import Bools, Ints
from biaslab.errors import suggest
from biaslab.settings.outside import CodeFault

AFTER_THE_CHOICE = ("action", "reward", "next_state")
NO_LABEL = -1


class Coded:
    """Actions or states. They compare with text as fast as numbers, and refuse a misspelt one."""

    __array_ufunc__ = None  # so that NumPy leaves comparisons to `__eq__`

    def __init__(self, codes: Ints, names: Sequence[str], kind: str) -> None:
        self.codes, self.names, self.kind = codes, tuple(names), kind

    @classmethod
    def of(cls, labels: "ArrayLike | Coded", names: Sequence[str], kind: str) -> "Coded":
        if isinstance(labels, Coded):
            return labels
        distinct, position = np.unique(np.asarray(labels, dtype=str), return_inverse=True)
        known = cls(position, names, kind)
        codes = np.array([known._code(label) for label in distinct.tolist()], dtype=np.int64)
        return cls(codes[position].reshape(np.shape(labels)), names, kind)

    def among(self, names: Sequence[str]) -> Ints:
        """The codes by another list of names, in which a missing one has no label."""
        place = {name: at for at, name in enumerate(names)}
        return np.array([place.get(name, NO_LABEL) for name in (*self.names, "")])[self.codes]

    def __getitem__(self, index: Any) -> "Coded":
        return Coded(self.codes[index], self.names, self.kind)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array([*self.names, ""], dtype=dtype)[self.codes]

    def __eq__(self, other: object) -> Bools:  # type: ignore[override]
        if isinstance(other, str | int):
            return np.equal(self.codes, self._code(str(other)))
        return _equal(self, other)

    def __ne__(self, other: object) -> Bools:  # type: ignore[override]
        return ~(self == other)

    def _code(self, label: str) -> int:
        if label and label not in self.names:
            raise CodeFault(f"the task has no {self.kind} {label!r}. {suggest(label, self.names)}")
        return self.names.index(label) if label else NO_LABEL


class _Plain(np.ndarray):
    """Any other column. A file does not say whether its 1 is a number or a label."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array

    def __eq__(self, other: object) -> Bools:  # type: ignore[override]
        return _equal(self, other)

    def __ne__(self, other: object) -> Bools:  # type: ignore[override]
        return ~_equal(self, other)


def _equal(*sides: object) -> Bools:
    """A number equals the label that spells it."""
    one, other = map(np.asarray, sides)
    if (one.dtype.kind in "UO") != (other.dtype.kind in "UO"):
        one, other = (_spelt(side) if side.dtype.kind in "UO" else side for side in (one, other))
    return np.asarray(one == other)


def _spelt(labels: NDArray[Any]) -> NDArray[Any]:
    distinct, position = np.unique(labels.astype(str), return_inverse=True)
    numbers = np.full(len(distinct), np.nan)
    for at, label in enumerate(distinct):
        with suppress(ValueError):
            numbers[at] = float(label)
    return numbers[position].reshape(labels.shape)


Column = NDArray[Any] | Coded


class Trial(Mapping[str, Any]):
    """Fetches a column when it is first read. `offered` maps each action to whether it is."""

    def __init__(self, names: Collection[str], fetch: Callable[[str], Any]) -> None:
        self._names, self._fetch = names, fetch
        self._read: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._read:
            if name not in self._names:
                raise CodeFault(self._lack_of(name))
            value = self._fetch(name)
            self._read[name] = value.view(_Plain) if isinstance(value, np.ndarray) else value
        return self._read[name]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self._names else default

    def _lack_of(self, name: str) -> str:
        if name in AFTER_THE_CHOICE and "action" not in self._names:
            return f"trial[{name!r}] is not known before the choice. Keep it in the memory."
        return (
            f"the trial has no {name!r}. {suggest(name, self._names)} To read another column of "
            "the file, list it in the class's `columns`."
        )
