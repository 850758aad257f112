"""The steps in one process, on studies unlike the shipped ones."""

import pytest
from support.experiments import AGENTS, CHAINS, design, recovery

from biaslab.studies.analysis import Study


def test_models_without_parameters_and_more_jobs_than_batches():
    chances = {"=never": 0, "007": 1}
    models = {name: {"rule": "constant_chance", "work_chance": p} for name, p in chances.items()}
    study = recovery(AGENTS | {"models": models}, sample_sizes=[2, 12], groups=20, jobs=6)
    text = Study("s", study, 0).summary
    assert "simulated" in text
    assert "## Parameters" not in text
    assert "| 007 | 0.0% (0.0% to 0.4%) | 100.0% (99.6% to 100.0%) |" in text
    assert (
        "Finding =never: **12 people** give 80% power. With 12, power is 100.0% (83.9% to" in text
    )


def test_one_anchoring_model_with_too_few_people():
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
    found = Study("s", study, 0)
    text = found.summary
    assert "almost nothing about cost_ratio (resource_rational, 1)" in text
    assert r"1 vs \*busy\*, under resource_rational: **no size in the range is enough**" in text
    assert "## Models" not in text
    assert "Not both conditions state their cost_ratio" in text
    assert "anchors at 0.5 belief SDs" in text
    assert "The median person had cost_ratio 0.1 to 0.3 in 1," in text
    assert len(found.figures["parameter_recovery"].axes) == 8


@pytest.mark.parametrize(
    ("candidates", "expected"),
    [
        ({}, "With **as planned**, one person"),
        ({"1": {}, "2": {"episodes": 20}}, "more than any other candidate"),
        ({"1": {}, "2": {"episodes": 5}}, "takes more episodes"),
        ({"1": {}, "2": {}}, "cannot be told apart from"),
    ],
)
def test_a_ranking_says_whether_the_winner_is_clear(candidates, expected):
    found = Study("s", design(candidates=candidates, simulations=200), 0)
    assert expected in found.summary
    assert len(found.figures["information"].axes[0].patches) == max(len(candidates), 1)
