"""A user's file that no config describes yet, and what its columns seem to be."""

import re
from pathlib import Path

import numpy as np

from biaslab.arrays import Floats
from biaslab.settings.files import TableFile
from biaslab.tables.body import repeats_header
from biaslab.tables.cells import is_missing
from biaslab.tables.layout import TRIAL_NUMBER, Layout
from biaslab.tables.notation import Notation
from biaslab.tables.reader import tells_people_apart
from biaslab.tables.rows import Rows
from biaslab.tables.sheets import open_sheet

_SOONER, _LATER = "(sooner|ss|immediate|imm|now|early)", "(later|ll|delayed|del|late)"
_AMOUNT, _DELAY = (
    "(amount|amt|reward|value|money)",
    "(delay|days|time|weeks|months|delay(days|weeks|months))",
)
# Our names, and the titles that others give them, the likeliest first.
_TITLES = {
    "item": ["question|stimulus|topic|frage", "(item|question).+"],
    "anchor": ["anker|anchor(value|ing)", "anchor(type|level|cond|condition|group)"],
    "estimate": ["guess|judge?ment|schätzung|estimat(ion|es)", "answer|response|antwort|value"],
    "condition": ["cond|bedingung|treatment"],
    "action": ["choice|chosen|chose.*|arm|deck|r", "decision|response|resp|answer|key|.*keys"],
    "reward": ["outcome|payoff|points|win|feedback"],
    "episode": ["(game|block|round|assignment)(n|nr|num|number|id)?"],
    "step": [TRIAL_NUMBER.pattern],
    "sooner_amount": [f"r?a|{_SOONER}{_AMOUNT}?|{_AMOUNT}{_SOONER}"],
    "later_amount": [f"r?b|{_LATER}{_AMOUNT}?|{_AMOUNT}{_LATER}"],
    "sooner_delay": [f"da|fed|frontend(delay)?|{_SOONER}{_DELAY}|{_DELAY}{_SOONER}"],
    "later_delay": [f"db|{_LATER}?{_DELAY}|{_DELAY}{_LATER}"],
    "deadline": ["due(date)?"],
    "day": ["submitted(at|on)?|submission(date|time)|handedin"],
}
# What survey tools add, and what researchers ask about the person.
_NO_ANSWER = re.compile(
    r"|unnamed\d+|progress|status|finished|duration.*|location.*|.*click(count)?|.*pagesubmit"
    r"|(start|end|recorded)?(date|datum|time)|age|alter|sex|gender|year|site|group|condition"
)
# No row has this column, so the header is the row that looks most like one.
_ANYTHING = Layout("data", required=("\0",), optional=tuple(_TITLES))


def words(title: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).casefold())


class Export:
    """The columns of a file, or of the first of several."""

    def __init__(self, path: Path) -> None:
        file = TableFile(path=path)
        first = file.files()[0]
        with open_sheet(first, first.name, file, [_ANYTHING]) as sheet:
            titles = sheet.header.titles
            lines, found, _ = sheet.gather(set(range(len(titles))))
        is_data = ~repeats_header(found, sheet.header, len(lines))
        columns = {title: found[at] for at, title in enumerate(titles) if title}
        notation = Notation.infer(columns.values(), None, sheet.delimiter)
        self.rows = Rows(first.name, _ANYTHING, lines, columns, notation).take(is_data)
        self.titles = list(columns)
        self.people = [titles[at] for at in sheet.header.like_participant(())]

    def find(self, *names: str) -> dict[str, str]:
        """The likeliest title for each of our names that has one. No title serves twice."""
        people = [one for one in self.people if tells_people_apart(one, self.rows.columns[one])]
        found = {"participant": people[0]} if "participant" in names and people else {}
        for name in names:
            for pattern in (name.replace("_", ""), *_TITLES.get(name, ())):
                for title in self.titles:
                    if title not in found.values() and re.fullmatch(pattern, "".join(words(title))):
                        found.setdefault(name, title)
        return found

    def labels(self, title: str) -> set[str]:
        return {text for text in self.rows.columns[title].texts() if not is_missing(text)}

    def numbers(self, title: str) -> Floats:
        return self.rows.readings(title)[0][self.rows.columns[title].codes]

    def is_numeric(self, title: str) -> bool:
        """Whether most of what it holds is a number, and no code."""
        readable = np.isfinite(self.rows.readings(title)[0]).sum()
        is_coded = bool(self.rows.columns[title].value_labels) and len(self.labels(title)) < 10
        return bool(2 * readable > len(self.labels(title))) and not is_coded

    def questions(self) -> list[str]:
        """The columns that may hold answers."""
        return [
            title
            for title in self.titles
            if title not in self.people and not _NO_ANSWER.fullmatch("".join(words(title)))
        ]
