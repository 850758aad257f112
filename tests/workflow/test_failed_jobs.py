"""A job leaves all of its outputs or none."""

import errno
from pathlib import Path

import pandas as pd
import pytest

from biaslab.errors import InputError
from biaslab.running.job import run_step
from biaslab.running.ledger import note_written
from biaslab.running.leftovers import remove_leftovers
from biaslab.studies.job import Job


@pytest.mark.parametrize(
    ("fault", "logged"),
    [
        (
            InputError("a.csv, line 2: no item. Add one."),
            "a.csv, line 2: no item. Add one.",
        ),
        (OSError(errno.ENOSPC, "No space left on device"), "Check the free space"),
        (ZeroDivisionError(), "Traceback"),
    ],
)
def test_a_failed_step_leaves_no_output(tmp_path, monkeypatch, fault, logged):
    monkeypatch.chdir(tmp_path)
    said = []
    outputs = {"first": "first.csv", "second": "second.csv"}

    def step(job):
        job.write("first", pd.DataFrame({"value": [1]}))
        assert not (tmp_path / "first.csv").exists()
        raise fault

    with pytest.raises(SystemExit, match="1"):
        run_step(step, Job({"study": "mine"}, {}, None, {}, said.append), outputs)
    assert not list(tmp_path.iterdir())
    assert logged in said[0]


def test_only_partial_files_and_our_own_outdated_outputs_are_removed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    folder = Path("figures", "a")
    folder.mkdir(parents=True)
    for name in ("current", "outdated", "edited", "users_own", ".partial.1.x"):
        (folder / name).write_text("as written")
    for name in ("current", "outdated", "edited"):
        note_written(folder / name, folder / name)
    (folder / "edited").write_text("with a note")
    remove_leftovers(["a"], ["figures/a/current"])
    assert {path.name for path in folder.iterdir()} == {"current", "edited", "users_own"}
    assert "Removed figures/a/outdated" in capsys.readouterr().err
