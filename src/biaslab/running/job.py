"""Runs one job of the workflow."""

import gc
import json
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd

from biaslab.errors import InputError
from biaslab.report import pictures
from biaslab.running.ledger import partial_file, publish
from biaslab.studies.job import Job
from biaslab.tables.results import write_result


def run_step(
    step: Callable[[Job], None], job: Job, outputs: Mapping[str, str], fingerprint: str
) -> bool:
    """Run the step, and leave all of its outputs or none. Returns whether it worked."""
    try:
        step(job)
        with ExitStack() as stack:
            partial = {n: stack.enter_context(partial_file(Path(p))) for n, p in outputs.items()}
            _store(job, partial)
            for name, path in outputs.items():
                publish(partial[name], Path(path), fingerprint)
        return True
    except InputError as error:
        job.say(str(error))
    except OSError as error:
        job.say(f"{error}. Check the free space and the permissions, then run again.")
    except Exception:
        job.say(traceback.format_exc().rstrip())
    return False


def _store(job: Job, paths: Mapping[str, Path]) -> None:
    for name, content in job.made.items():
        if isinstance(content, pd.DataFrame):
            write_result(content, paths[name])
        elif isinstance(content, str):
            paths[name].write_bytes(content.encode())
        else:
            np.savez(paths[name], **content)  # type: ignore[arg-type]
    for name, figure in job.figures.items():
        for form, picture in pictures.files(figure).items():
            paths[f"{name}_{form}"].write_bytes(picture)


def main() -> None:
    description, log = map(Path, sys.argv[1:])
    given = json.loads(description.read_text("utf-8"))

    def say(message: str) -> None:
        line = f"{given['wildcards']['study']}: {message}"
        print(line, file=sys.stderr, flush=True)
        with log.open("a", encoding="utf-8") as file:
            print(line, file=file)

    step = resolve_name(given["run"])
    gc.freeze()
    gc.enable()
    log.write_bytes(b"")
    inputs = {name: list(map(Path, paths)) for name, paths in given["inputs"].items()}
    job = Job(given["wildcards"], given["written"], given["seed"], inputs, say)
    worked = run_step(step, job, given["outputs"], description.stem)
    sys.stdout.flush()
    os._exit(0 if worked else 1)  # Every file is closed, and unloading the libraries takes long.
