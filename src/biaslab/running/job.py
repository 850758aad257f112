"""Runs one job of the workflow: `python -m biaslab.running.job DESCRIPTION LOG`."""

import gc
import json
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd

from biaslab.errors import InputError
from biaslab.report import pictures
from biaslab.running.ledger import note_written
from biaslab.studies.job import Job
from biaslab.tables.results import write_result


def run_step(step: Callable[[Job], None], job: Job, outputs: Mapping[str, str]) -> None:
    """Run the step, and leave all of its outputs or none."""
    final = {name: Path(path) for name, path in outputs.items()}
    partial = {name: p.with_name(f".partial.{os.getpid()}.{p.name}") for name, p in final.items()}
    try:
        step(job)
        _store(job, partial)
        for name, path in final.items():
            with partial[name].open("rb") as written:
                os.fsync(written.fileno())
            note_written(path, partial[name])
            partial[name].replace(path)
        return
    except InputError as error:
        message = str(error)
    except OSError as error:
        message = f"{error}. Check the free space and the permissions, then run again."
    except Exception:
        message = traceback.format_exc()
    for path in partial.values():
        path.unlink(missing_ok=True)
    try:
        job.say(message)
    finally:
        sys.exit(1)


def _store(job: Job, paths: Mapping[str, Path]) -> None:
    for name, content in job.made.items():
        if isinstance(content, pd.DataFrame):
            write_result(content, paths[name])
        elif isinstance(content, str):
            paths[name].write_text(content, encoding="utf-8")
        else:
            np.savez(paths[name], **content)  # type: ignore[arg-type]
    for name, figure in job.figures.items():
        paths[f"{name}_png"].write_bytes(pictures.content(figure, "png"))
        # The layout is settled now, and working it out again would double the time.
        figure.set_layout_engine("none")
        paths[f"{name}_pdf"].write_bytes(pictures.content(figure, "pdf"))


def main() -> None:
    description, log = map(Path, sys.argv[1:])
    given = json.loads(description.read_text("utf-8"))

    def say(message: str) -> None:
        line = f"{given['wildcards']['study']}: {message}"
        print(line, file=sys.stderr, flush=True)
        with log.open("a", encoding="utf-8") as file:
            print(line, file=file)

    step = resolve_name(given["run"])
    gc.freeze()  # The imports hold no garbage, and scanning them costs a short job a fifth.
    log.write_text("")
    inputs = {name: list(map(Path, paths)) for name, paths in given["inputs"].items()}
    job = Job(given["wildcards"], given["written"], given["seed"], inputs, say)
    run_step(step, job, given["outputs"])


if __name__ == "__main__":
    main()
