"""Simulated people, through the real workflow up to the group."""

import numpy as np
from pytest import approx

STUDY = {
    "kind": "choices",
    "task": {"name": "bernoulli_bandit"},
    "task_by_condition": {"short": {"horizon": 4}, "long": {"horizon": 7}},
    "choices": {
        "simulate": {"greedy": {"alpha": 8, "reward_bound": 0, "repeat": 1}},
        "participants": 9,
        "episodes": 30,
    },
    "models": {
        "planner": {"alpha": [2, 8, 32], "repeat": [0, 1, 2], "reward_bound": [0, np.inf]},
        "coin": {"rule": "random"},
    },
    "simulated_episodes": 500,
}


def test_the_group_level_finds_the_simulated_agent(lab):
    lab.configure(pilot=STUDY)
    lab.build("results/pilot/group_models.csv")

    assert len(lab.table("pilot", "simulated_choices")) == 9 * 30 * (4 + 7)
    models = lab.table("pilot", "group_models").query("model == 'planner'")
    assert models["condition"].tolist() == ["", "short", "long"]
    assert models["frequency"].tolist() == approx([10 / 11] * 3, abs=1e-3)
    means = lab.table("pilot", "population").query("condition == ''").set_index("parameter")
    for name, truth in {"alpha": 8, "repeat": 1}.items():
        assert means.loc[name, "low"] <= truth <= means.loc[name, "high"]
    assert set(lab.table("pilot", "condition_differences")["people_in_both"]) == {9}
