"""What happens around a build's jobs: at its start, at its end, and when it fails."""

import atexit
import gc
import io
import logging
import os
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from biaslab.errors import InputError, listed
from biaslab.report.reading import question_and_answer
from biaslab.running import keeping, ledger, outdated
from biaslab.running.console import Console, say
from biaslab.running.wiring import INDEX, Wiring


def refuse(error: InputError, config: Mapping[str, object], is_real: bool) -> NoReturn:
    """Stop before any job, and say so on the pages of the studies that were asked for."""
    named = config.get("studies")
    pages = [
        page
        for page in filter(outdated.is_page, Path("results").glob("*/*") if is_real else ())
        if not isinstance(named, Mapping) or page.parent.name in map(str, named)
    ]
    say(f"Error in {error}")
    _leave_behind(pages)
    sys.exit(1)


class Build:
    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._console = Console(when_idle=self.succeed)
        self._copies: dict[Path, Path] = {}
        self._is_brief = False
        atexit.register(gc.freeze)  # Collecting garbage at the exit takes a tenth of a short run.

    def guard(self) -> None:
        """Keep users' files. This is no hook, so that it covers `--delete-all-output` too."""
        self._copies = keeping.copy_aside(map(Path, self._wiring.targets()))
        atexit.register(self._settle_copies)

    def be_brief(self, logger: logging.Logger) -> None:
        self._is_brief = True
        self._console.attach(logger)

    def start(self, logs: Sequence[str]) -> None:
        studies = self._wiring.asked_for()
        if self._is_brief:
            what = listed(studies) if 0 < len(studies) < 4 else f"{len(studies)} studies"
            say(f"Building {what}. Full log: {', '.join(map(os.path.relpath, logs))} (or add -p)")
        for path in keeping.remove_leftovers(studies, [*map(Path, self._wiring.targets())]):
            say(f"Removed {path}: biaslab wrote it, and no longer makes it.")
        self._unmark_current_pages()

    def succeed(self) -> None:
        self._console.end()
        self._unmark_current_pages()
        self._settle_copies()
        if self._is_brief:
            self._tell_answers()

    def fail(self) -> None:
        self._console.end()
        say("\nThe build failed." if self._console.failed_logs else "\nThe build did not finish.")
        for log in dict.fromkeys(self._console.failed_logs):
            with suppress(OSError, IndexError):
                say(f"{log.read_text('utf-8').splitlines()[-1]} ({log})")
        self._settle_copies()
        pages = [page for study in self._wiring.asked_for() for page in self._pages(study)]
        _leave_behind([page for page in pages if not self._wiring.is_current(page)])

    def _pages(self, study: str) -> list[Path]:
        return list(filter(outdated.is_page, self._wiring.outputs(study)))

    def _unmark_current_pages(self) -> None:
        pages = [page for study in self._wiring.steps for page in self._pages(study)]
        for page in filter(self._wiring.is_current, filter(outdated.is_marked, pages)):
            outdated.mark(page, is_old=False)
        if not any(map(outdated.is_marked, pages)):
            outdated.mark(INDEX, is_old=False)

    def _settle_copies(self) -> None:
        copies, self._copies = self._copies, {}
        needed = keeping.drop_spare(copies)
        for path, copy in needed.items():
            say(f"Kept your {path} as {copy.name}: biaslab needs that name for a result.")
        asked = {path for study in self._wiring.asked_for() for path in self._wiring.outputs(study)}
        if changed := [
            p for p in copies if p in asked and p not in needed and not ledger.is_ours(p)
        ]:
            say(
                f"Not as biaslab wrote them: {listed(changed)}. Later steps read such files as "
                "they are. Rename them, and run again to get biaslab's own."
            )

    def _tell_answers(self) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        told = 0
        for study in self._wiring.asked_for():
            pages = {
                page.name: page for page in self._pages(study) if self._wiring.is_current(page)
            }
            if "summary.md" in pages:
                answer = question_and_answer(pages["summary.md"].read_text("utf-8", "replace"))
                where = pages.get("report.html", pages["summary.md"])
                print(f"\n{study}", *_indented([*answer, f"Read on: {where}"]), sep="\n")
                told += 1
        if told > 1 and INDEX.is_file() and told == len(self._wiring.steps):
            print(f"\nAll studies: {INDEX}")
        sys.stdout.flush()


def _indented(paragraphs: Iterable[str]) -> list[str]:
    wrapper = textwrap.TextWrapper(100, "  ", "  ", break_long_words=False, break_on_hyphens=False)
    return [line for paragraph in paragraphs for line in wrapper.wrap(paragraph)]


def _leave_behind(pages: Iterable[Path]) -> None:
    """Say that these pages are those of an earlier run: here, and on the pages themselves."""
    old = sorted(page for page in pages if page.is_file())
    if old:
        studies = listed(dict.fromkeys(page.parent.name for page in old))
        say(f"The summary and page of {studies} in results/ are OLD: an earlier run wrote them.")
        with suppress(OSError):  # The run may have failed for lack of space.
            for page in (*old, INDEX):
                outdated.mark(page, is_old=True)
