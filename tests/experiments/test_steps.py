"""The steps in one process, through their real files, on studies unlike the shipped ones."""

import json

import pytest
from support.experiments import AGENTS, CHAINS, design, recovery

from biaslab.settings.recovery import PowerTarget, RecoverySimulation
from biaslab.steps import (
    design_figure,
    design_summary,
    rank_designs,
    recovery_figures,
    recovery_summary,
    score_recovery,
    simulate_designs,
    simulate_recovery,
)
from biaslab.steps.job import Job


class Folder:
    """Any name is a file here. Figures are kept, since saving them is slow."""

    def __init__(self, path):
        self.path, self.files, self.figures = path, {}, {}

    def run(self, step, settings, part=None, number=1):
        written = json.loads(settings.model_dump_json(include=part and set(part.model_fields)))
        job = Job(
            self.path / "log", {"study": "s", "part": str(number)}, written, 0, self.files, {}
        )

        def output(name):
            self.files.setdefault(name, []).append(path := self.path / f"{name}.{number}")
            return path

        job.output, job.save = output, self.figures.__setitem__
        step.run(job)

    def summary(self):
        return self.files["summary"][0].read_text(encoding="utf-8")


def build_recovery(path, study):
    folder = Folder(path)
    for number in range(study.jobs, 0, -1):
        folder.run(simulate_recovery, study, RecoverySimulation, number)
    folder.files["layout"] = folder.files["layout"][:1]
    folder.run(score_recovery, study, PowerTarget)
    folder.run(recovery_figures, study.display())
    folder.run(recovery_summary, study)
    return folder


def test_models_without_parameters_and_more_jobs_than_batches(tmp_path):
    chances = {"=never": 0, "007": 1}
    models = {name: {"rule": "constant_chance", "work_chance": p} for name, p in chances.items()}
    study = recovery(AGENTS | {"models": models}, sample_sizes=[2, 12], groups=20, jobs=6)
    text = build_recovery(tmp_path, study).summary()
    assert "simulated" in text
    assert "## Parameters" not in text
    assert "| 007 | 0.0% (0.0% to 0.4%) | 100.0% (99.6% to 100.0%) |" in text
    assert (
        "Finding =never: **12 people** give 80% power. With 12, power is 100.0% (83.9% to" in text
    )


def test_one_anchoring_model_with_too_few_people(tmp_path):
    study = recovery(
        CHAINS,
        models=["resource_rational"],
        distances=0.5,
        conditions={"1": {"cost_ratio": [0.1, 0.3]}, "*busy*": {}},
        people=2,
        simulations=20,
        sample_sizes=[1, 2],
        groups=20,
    )
    folder = build_recovery(tmp_path, study)
    text = folder.summary()
    assert "almost nothing about cost_ratio (resource_rational, 1)" in text
    assert r"1 vs \*busy\*, under resource_rational: **no size in the range is enough**" in text
    assert "## Models" not in text
    assert "Not both conditions state their cost_ratio" in text
    assert "anchors at 0.5 belief SDs" in text
    assert "The median person had cost_ratio 0.1 to 0.3 in 1," in text
    assert len(folder.figures["parameter_recovery"].axes) == 8


@pytest.mark.parametrize(
    ("candidates", "expected"),
    [
        ({}, "With **as planned**, one person"),
        ({"1": {}, "2": {"episodes": 20}}, "more than any other candidate"),
        ({"1": {}, "2": {"episodes": 5}}, "takes more episodes"),
        ({"1": {}, "2": {}}, "cannot be told apart from"),
    ],
)
def test_a_ranking_says_whether_the_winner_is_clear(tmp_path, candidates, expected):
    study, folder = design(candidates=candidates, simulations=200), Folder(tmp_path)
    for step in (simulate_designs, rank_designs, design_summary):
        folder.run(step, study)
    folder.run(design_figure, study.display())
    assert expected in folder.summary()
    assert len(folder.figures["information"].axes[0].patches) == max(len(candidates), 1)
