"""Reads calendar dates, as numbers of days."""

import re
from collections.abc import Iterable
from datetime import date

_MONTH_NAMES = "january february march april may june july august september october november"
_MONTHS = {
    spelling: number
    for number, name in enumerate([*_MONTH_NAMES.split(), "december"], start=1)
    for spelling in (name, name[:3], name[:4])
}
_ISO_TIME_STAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:[\d:.+-]+Z?")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_TIME = re.compile(
    r"(?:t|,? (?:at )?)(?:\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\.?)?|\d\d? ?[ap]m)"
    r"(?: ?[a-z]{1,4})?(?: ?[-+]\d\d(?::?\d\d)?)?$"
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)|((?:19|20)\d\d)(\d\d)(\d\d)")
# Not 24-01-15, which may begin with its year.
_YEAR_LAST = re.compile(r"(\d\d?)(?:[/.] ?|-(?=\d+-\d{4}))(\d\d?)[-/.] ?(\d{4}|\d\d)")
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_MONTH = r"(?P<month>[a-z]+)\.?"
_NAMED = [
    re.compile(rf"{first}[-/ ]?{second},?[-/ ]?(?P<year>(?<!\d)\d{{4}}|(?<!\d)\d\d)")
    for first, second in ((_DAY, _MONTH), (_MONTH, _DAY))
]


def date_part(text: str) -> str:
    """The date as written, without its weekday, time of day and time zone."""
    if _ISO_TIME_STAMP.fullmatch(text):  # The usual case, and far quicker.
        return text[:10]
    return _TIME.sub("", _WEEKDAY.sub("", " ".join(text.lower().split())))


def day_number(written: str, order: str) -> int | None:
    """The ordinal of a `date_part`, if it is a date. `order` is that of 01/02/2024."""
    if match := _YEAR_FIRST.fullmatch(written):
        year, month, day = (int(part) for part in match.groups() if part)
    elif match := _YEAR_LAST.fullmatch(written):
        day, month, year = map(int, match.groups())
        if order == "month_first":
            day, month = month, day
    elif match := _NAMED[0].fullmatch(written) or _NAMED[1].fullmatch(written):
        year, month, day = int(match["year"]), _MONTHS.get(match["month"], 0), int(match["day"])
    else:
        return None
    if year < 100:
        year += 2000 if year < 69 else 1900  # POSIX's rule.
    try:
        return date(year, month, day).toordinal()
    except ValueError:
        return None


def evident_order(dates: Iterable[str]) -> str | None:
    """The order of day and month, if a date such as 25/02/2024 shows it and none contradicts it."""
    orders = set()
    for written in dates:
        possible = [one for one in ("day_first", "month_first") if day_number(written, one)]
        if len(possible) == 1:
            orders.add(possible[0])
    return orders.pop() if len(orders) == 1 else None
