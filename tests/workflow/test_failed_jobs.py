"""A job leaves all of its outputs or none."""

import errno
import json
import sys
from pathlib import Path

import pandas as pd
import pytest

from biaslab.errors import InputError
from biaslab.steps.job import run_step
from biaslab.steps.ledger import note_written
from biaslab.steps.leftovers import products, remove_leftovers


@pytest.mark.parametrize(
    ("fault", "logged"),
    [
        (
            InputError("a.csv, line 2: no item. Add one."),
            "mine: a.csv, line 2: no item. Add one.\n",
        ),
        (OSError(errno.ENOSPC, "No space left on device"), "Check the free space"),
        (ZeroDivisionError(), "Traceback"),
    ],
)
def test_a_failed_step_leaves_no_output(tmp_path, monkeypatch, fault, logged):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["step", "job.json", "job.log"])
    job = {"wildcards": {"study": "mine"}, "written": {}, "study_seed": None, "inputs": {}}
    outputs = {"first": "first.csv", "second": "second.csv"}
    (tmp_path / "job.json").write_text(json.dumps({**job, "outputs": outputs}))

    def step(job):
        job.write("first", pd.DataFrame({"value": [1]}))
        assert not (tmp_path / "first.csv").exists()
        raise fault

    with pytest.raises(SystemExit, match="1"):
        run_step(step)
    assert {path.name for path in tmp_path.iterdir()} == {"job.json", "job.log"}
    assert logged in (tmp_path / "job.log").read_text()


def test_only_partial_files_and_our_own_outdated_outputs_are_removed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    folder = Path("figures", "a")
    folder.mkdir(parents=True)
    for name in ("current", "outdated", "edited", "users_own", ".partial.1.x"):
        (folder / name).write_text("as written")
    for name in ("current", "outdated", "edited"):
        note_written(folder / name, folder / name)
    (folder / "edited").write_text("with a note")
    unmade = [f"figures/{{study,(?!)}}/{name}" for name in ("outdated", "edited", "users_own")]
    remove_leftovers(["a"], products(["a"], ["figures/{study,a|c}/current", *unmade]))
    assert {path.name for path in folder.iterdir()} == {"current", "edited", "users_own"}
    assert "Removed figures/a/outdated" in capsys.readouterr().err
