"""A job leaves all of its outputs or none."""

import errno
import json
import sys

import pandas as pd
import pytest

from biaslab.errors import InputError
from biaslab.steps.job import run_step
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


def test_only_partial_files_and_outputs_that_no_rule_makes_now_are_removed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [
        "a/current.png",
        "a/outdated.png",
        "a/users_own.png",
        "a/.partial.1.x",
        "b/current.png",
    ]
    for name in names:
        (tmp_path / "figures" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "figures" / name).touch()
    outputs = ["figures/{study,a|c}/current.png", "figures/{study,(?!)}/outdated.png"]
    remove_leftovers(["a"], products(["a"], outputs))
    left = [name for name in names if (tmp_path / "figures" / name).exists()]
    assert left == ["a/current.png", "a/users_own.png", "b/current.png"]
