"""Says at the top of a summary or page that a failed run left it behind."""

import os
from pathlib import Path

from biaslab.running import ledger

_WORDS = "The last run of biaslab failed. What follows is the result of an earlier run."
_NOTICES = {
    ".md": (b"", f"> **Out of date.** {_WORDS}\n\n".encode()),
    ".html": (b"<h1", f'<p role="alert"><strong>Out of date.</strong> {_WORDS}</p>'.encode()),
}


def is_page(path: Path) -> bool:
    return path.suffix in _NOTICES


def is_marked(page: Path) -> bool:
    return page.is_file() and _NOTICES[page.suffix][1] in page.read_bytes()


def mark(page: Path, is_old: bool) -> None:
    """Add or remove the notice. A page that someone has changed is left alone."""
    if is_marked(page) == is_old or not ledger.is_ours(page):
        return
    place, notice = _NOTICES[page.suffix]
    old, dates = page.read_bytes(), page.stat()
    at = max(old.find(place), 0)
    with ledger.partial_file(page) as partial:
        partial.write_bytes(old[:at] + notice + old[at:] if is_old else old.replace(notice, b""))
        # With a new date, Snakemake would take the page for newer than what it was made from.
        os.utime(partial, ns=(dates.st_atime_ns, dates.st_mtime_ns))
        ledger.publish(partial, page, ledger.made_by(page))
