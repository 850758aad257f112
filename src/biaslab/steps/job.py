"""What a step script sees of its job: settings, inputs and outputs by name."""

import gc
import json
import os
import sys
import time
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import pandas as pd

from biaslab.errors import InputError
from biaslab.settings.base import Settings
from biaslab.steps.ledger import note_written
from biaslab.tables.results import read_result, write_result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Part = TypeVar("Part", bound=Settings)
_PROGRESS_SECONDS = 5.0


@dataclass
class Job:
    log: Path
    wildcards: dict[str, str]
    written: dict[str, object]
    """The settings as the rule handed them over. `settings` gives them their types."""
    study_seed: int | None
    inputs: dict[str, list[str]]
    outputs: dict[str, str]
    _last_progress: float = 0.0

    @property
    def study(self) -> str:
        return self.wildcards["study"]

    @property
    def seed(self) -> int:
        if self.study_seed is None:
            raise LookupError("A step that draws random numbers needs `seeded=True` in its rule.")
        return self.study_seed

    def rng(self, *stream: int) -> np.random.Generator:
        """The study's random numbers. Different `stream` numbers are independent."""
        return np.random.default_rng([self.seed, *stream])

    def settings(self, part: type[Part]) -> Part:
        return part.model_validate(self.written)

    def paths(self, name: str) -> list[Path]:
        return [Path(path) for path in self.inputs.get(name, [])]

    def read(self, name: str, labels: Iterable[str] = ()) -> pd.DataFrame:
        """The input table of this name, or its several files one after the other."""
        parts = [read_result(Path(path), labels) for path in self.inputs[name]]
        return pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)

    def output(self, name: str) -> Path:
        """Where to write this output. It gets its real name once the whole step has succeeded."""
        final = Path(self.outputs[name])
        return final.with_name(f".partial.{os.getpid()}.{final.name}")

    def write(self, name: str, table: pd.DataFrame) -> None:
        write_result(table, self.output(name))

    def write_text(self, name: str, text: str) -> None:
        self.output(name).write_text(text, encoding="utf-8")

    def save(self, name: str, figure: "Figure") -> None:
        figure.savefig(self.output(f"{name}_png"))
        # The layout is settled now, and working it out again would double the time.
        figure.set_layout_engine("none")
        figure.savefig(self.output(f"{name}_pdf"), metadata={"CreationDate": None})

    def say(self, message: str) -> None:
        """Show a line on the terminal and keep it in the log."""
        line = f"{self.study}: {message}"
        print(line, file=sys.stderr, flush=True)
        with self.log.open("a", encoding="utf-8") as log:
            print(line, file=log)

    def progress(self, what: str, done: int, total: int) -> None:
        """Say how far the work is, every few seconds. Quick jobs stay silent."""
        if time.monotonic() - self._last_progress > _PROGRESS_SECONDS:
            self._last_progress = time.monotonic()
            self.say(f"{what}: {done:,} of {total:,} ({done / max(total, 1):.0%})")


def run_step(step: Callable[[Job], None]) -> None:
    """Run a step on the job that the command line describes: all of its outputs, or none."""
    gc.freeze()  # The imports hold no garbage, and scanning them costs a short job a fifth.
    description, log = map(Path, sys.argv[1:])
    job = Job(log, **json.loads(description.read_text("utf-8")), _last_progress=time.monotonic())
    try:
        log.write_text("")
        step(job)
        for name, final in job.outputs.items():
            with job.output(name).open("rb") as written:
                os.fsync(written.fileno())
            note_written(Path(final), job.output(name))
            job.output(name).replace(final)
    except InputError as error:
        _fail(job, str(error))
    except OSError as error:
        _fail(job, f"{error}. Check the free space and the permissions, then run again.")
    except Exception:
        _fail(job, traceback.format_exc())


def _fail(job: Job, message: str) -> None:
    for name in job.outputs:
        job.output(name).unlink(missing_ok=True)
    try:
        job.say(message)
    finally:
        sys.exit(1)
