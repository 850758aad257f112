"""Reads a number as a person typed it, or says why it cannot be read."""

import re
import unicodedata
from enum import StrEnum
from math import isfinite, nan
from typing import NamedTuple

from biaslab.tables.cells import Cell, Column, is_missing
from biaslab.tables.notation import Notation, has_integers, split


class Fault(StrEnum):
    """Why a cell gives no number."""

    MISSING = "no answer"
    NOT_A_NUMBER = "not a number"
    BOUND = "a bound or a range"
    SEPARATOR = "ambiguous separator"
    SUFFIX = "a unit or an unknown word"


class Reading(NamedTuple):
    value: float = nan
    unit: str = ""
    fault: Fault | None = None


SYMBOLS = frozenset("$€£¥%")
_POWERS = {
    **dict.fromkeys(["hundred"], 2),
    **dict.fromkeys(["k", "thousand"], 3),
    **dict.fromkeys(["hundred thousand"], 5),
    **dict.fromkeys(["million", "millions", "milion", "millon", "mill", "mln", "mio"], 6),
    **dict.fromkeys(["billion", "billions", "bn"], 9),
    **dict.fromkeys(["trillion"], 12),
}
# "m" is metres or million, and "mil" is a thousand in Spanish and Portuguese: neither is here.
_UNIT_SPELLINGS = (
    "feet foot ft, miles mile mi, inches inch, metres meters, km kilometres kilometers, cm, mph, "
    "kg kilograms, pounds lb lbs, years year yrs, months, days, hours, minutes, seconds, "
    "degrees °, people, % percent, $ dollars usd, € euros euro eur, £ gbp, ¥"
)
_UNITS = {name: unit.split()[0] for unit in _UNIT_SPELLINGS.split(",") for name in unit.split()}
_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_SMALL = {word: str(value) for value, word in enumerate(_WORDS.split())}
_SPELLED = re.compile(rf"^(?:{'|'.join(_SMALL)}|a(?= (?:{'|'.join(_POWERS)})))\b")
_HEDGE = re.compile(
    r"^(?:[~≈]|about|around|roughly|maybe|approximately|approx\.?|circa|ca\.?) ?"
    r"|(?: ?-?ish| or so|(?<!\.)\.|[?!]+)$"
)
_NUMBER = re.compile(
    r"(?P<sign>[-+]?)(?P<currency>[$€£¥]?) ?(?P<late_sign>-?)"
    r"(?P<digits>[.,]?\d+(?:[., ']\d+)*)(?:e(?P<exponent>[-+]?\d{1,3}))? ?"
    rf"(?:(?P<power>{'|'.join(sorted(_POWERS, key=len, reverse=True))})\b ?)?"
    r"(?P<suffix>[^\W\d]*|[$€£¥%°])"
)
_BOUND = re.compile(
    r"[<>≤≥]|\d ?\+|\d[a-z ]*(?:-|\bto\b|\bor\b) ?\d"
    r"|\b(?:than|over|under|above|below|between|at least|at most|up to|or more|or less)\b"
)
_LOOKALIKES = str.maketrans({"−": "-", "–": "-", "’": "'"})
_LONGEST = 100


def read_numbers(column: Column, notation: Notation) -> list[float | Reading]:
    """For each distinct cell, its value if it is a bare number, or else its reading."""
    mark = notation.mark or "."
    # Most cells take this short cut. A fraction of three digits, or ending in 00, may be thousands.
    is_plain = re.compile(
        rf"-?(?:\d{{1,30}}(?:[{mark}](?!\d{{3}}$)\d+(?<!00))?|0[{mark}]\d+)"
    ).fullmatch
    among_integers = has_integers(column)
    return [
        float(cell.replace(",", "."))
        if isinstance(cell, str) and is_plain(cell)
        else _read(cell, notation, among_integers)
        for cell in column.distinct
    ]


def _read(cell: Cell, notation: Notation, among_integers: bool) -> float | Reading:
    if isinstance(cell, float):
        return cell if isfinite(cell) else Reading(fault=Fault.NOT_A_NUMBER)
    if is_missing(cell):
        return Reading(fault=Fault.MISSING)
    # 10² must not become 102.
    if len(cell) > _LONGEST or any(sign.isnumeric() and not sign.isdecimal() for sign in cell):
        return Reading(fault=Fault.NOT_A_NUMBER)
    text = _simplified(cell)
    match = _NUMBER.fullmatch(text)
    if match is None or (match["sign"] and match["late_sign"]):
        is_bound = _BOUND.search(text) and re.search(r"\d|illion", text)
        return Reading(fault=Fault.BOUND if is_bound else Fault.NOT_A_NUMBER)
    return _evaluate(match, notation, among_integers)


def _simplified(cell: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", cell).translate(_LOOKALIKES).lower().split())
    text = _HEDGE.sub("", text.removeprefix("'"))
    text = _SPELLED.sub(lambda word: _SMALL.get(word[0], "1"), text)
    # "250, 000" is one number, but "100, 200" may be two.
    return re.sub(r"(?<=\d), (?=0\d\d)", ",", text)


def _evaluate(match: re.Match[str], notation: Notation, among_integers: bool) -> float | Reading:
    units = {_UNITS.get(unit) for unit in (match["currency"], match["suffix"]) if unit}
    if None in units or len(units) > 1:
        return Reading(fault=Fault.SUFFIX)
    power = _POWERS.get(match["power"], 0) + int(match["exponent"] or 0)
    digits = match["digits"]
    if match["exponent"]:
        parts = split(digits)
    else:
        parts = notation.read(digits, among_integers=among_integers, scaled=bool(match["power"]))
    if parts is None:
        return Reading(fault=Fault.SEPARATOR)
    value = parts.times_ten_to(power)
    if not isfinite(value):
        return Reading(fault=Fault.NOT_A_NUMBER)
    value = -value if "-" in (match["sign"], match["late_sign"]) else value
    return Reading(value, unit) if units and (unit := units.pop()) else value
