"""The Markdown of a study's summary. Users' text stays text in it."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from biaslab import __version__

ANCHORING_PAPER = (
    "Lieder, F., Griffiths, T. L., & Goodman, N. D. (2012). Burn-in, bias, and the rationality "
    "of anchoring. Advances in Neural Information Processing Systems 25."
)
AGENTS_BOOK = (
    "Evans, O., Stuhlmüller, A., Salvatier, J., & Filan, D. (2017). Modeling Agents with "
    "Probabilistic Programs. agentmodels.org."
)
_SOFTWARE = f"The biaslab maintainers. biaslab, version {__version__} [computer software]."
# An underscore inside a word means nothing in Markdown, so names like not_busy stay readable.
_MARKUP = re.compile(r"[\\`*\[\]|#$~!]|(?<![^\W_])_|_(?![^\W_])")


@dataclass(frozen=True)
class Section:
    """One topic of a summary. All strings are Markdown: pass users' text through `text`."""

    title: str
    paragraphs: Sequence[str]
    figures: Sequence[str] = ()
    """Names of figures in the study's folder, shown after the paragraphs."""
    methods: Sequence[str] = ()
    """Sentences for the study's one methods paragraph."""
    citations: Sequence[str] = ()


def page(
    study: str, sections: Sequence[Section], simulated: bool = False, source: str | None = None
) -> str:
    blocks = [f"# {text(study)}"]
    if simulated:
        blocks.append("**The data in this study are simulated.** They say nothing about people.")
    if source:
        blocks.append(f"Data: {text(source)}")
    for section in sections:
        if section.paragraphs or section.figures:
            blocks += [f"## {section.title}", *section.paragraphs]
        blocks += [
            f"![{name.replace('_', ' ')}](../../figures/{quote(study)}/{name}.png)"
            for name in section.figures
        ]
    methods = [sentence for section in sections for sentence in section.methods]
    cited = {citation for section in sections for citation in section.citations}
    blocks += ["## Methods", " ".join([*methods, f"All analyses ran in biaslab {__version__}."])]
    blocks += ["## References", bullets([*sorted(cited), _SOFTWARE])]
    return "\n\n".join(block for block in blocks if block) + "\n"


def text(label: object) -> str:
    """A user's label, safe in a sentence or a table cell."""
    line = _MARKUP.sub(r"\\\g<0>", " ".join(str(label).split()))
    return line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def number(value: float, digits: int = 3) -> str:
    """The value to about this many significant digits, never fewer than its whole part has."""
    if math.isnan(value):
        return "n/a"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if 10 ** (digits - 1) <= abs(value) < 1e9:
        return f"{value:,.0f}"
    return f"{value + 0.0:.{digits}g}"


def percent(share: float) -> str:
    """A share as a percentage that never rounds to none or all."""
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def joined(phrases: Iterable[str]) -> str:
    """The phrases as "a, b and c"."""
    *first, last = list(phrases) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
