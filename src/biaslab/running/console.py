"""What a build prints in place of Snakemake's log, which goes to its file as ever."""

import logging
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

_SECONDS_BETWEEN_LINES = 2.0
_OPENING = ("workflow_started", "resources_info")  # Snakemake 9.20 logs the first too early for us.


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


@dataclass
class Console:
    """A filter for the terminal. It passes all warnings and errors, and all outside a build."""

    when_idle: Callable[[], None]
    """Called if there is nothing to do, for which Snakemake has no hook."""
    failed_logs: list[Path] = field(default_factory=list)
    _is_building: bool = False
    _is_over: bool = False
    _last_line: float = field(default_factory=time.monotonic)
    _last_tenth: int = 0

    def attach(self, logger: logging.Logger) -> None:
        for handler in logger.handlers:
            if type(handler) is not logging.FileHandler and hasattr(handler, "stream"):
                handler.addFilter(self)

    def end(self) -> None:
        self._is_building, self._is_over = False, True

    def filter(self, record: logging.LogRecord) -> bool:
        facts, text = vars(record), str(record.msg)
        event = facts.get("event")
        if event in _OPENING:
            self._is_building = True
        elif event == "job_error":
            self.failed_logs += [Path(log) for log in facts["log"]]
        elif event == "progress":
            return self._is_news(10 * facts["done"] // facts["total"])
        elif text.startswith("Nothing to be done"):
            say(text)
            self.when_idle()
            return False
        if record.levelno >= logging.WARNING:
            return True
        is_footer = self._is_over and text.startswith(("Complete log", "Elapsed time"))
        return not (self._is_building or is_footer)

    def _is_news(self, tenth: int) -> bool:
        is_due = time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES
        if tenth < 10 and not (is_due and tenth > self._last_tenth):
            return False
        self._last_line, self._last_tenth = time.monotonic(), tenth
        return True
