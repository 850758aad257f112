"""A task and its choices make a whole study."""

import pytest
from support.fitting import frame

import biaslab
from biaslab.studies.choices.settings import ChoicesDesign

GAUSSIAN = {"name": "gaussian_bandit", "prior_sd": 10, "reward_sd": 3}


def models_of(task, **more):
    return ChoicesDesign.model_validate({"task": task, **more}).whole_models()


@pytest.mark.parametrize(
    "task",
    [
        {"name": "procrastination"},
        {"name": "procrastination", "late_days": 3},
        {"name": "prize_bandit"},
        {"name": "bernoulli_bandit", "arms": 4},
        {"name": "gridworld", "map": "A.@.B", "restaurants": {"A": "a", "B": "b"}},
        {"name": "trials"},
        GAUSSIAN,
        GAUSSIAN | {"arms": 4},
    ],
)
def test_no_standard_model_has_a_habit_or_a_patience_that_its_rivals_lack(task):
    models = [model.numeric_priors() for model in models_of(task).values()]
    assert len(models) >= 3
    for priors in models:
        assert priors["lapse"].is_free
        assert all(priors[habit] == models[0][habit] for habit in ("repeat", "lapse"))
        assert "beta" not in priors or priors["delta"].is_free


def test_shared_priors_replace_the_standard_ones_but_leave_the_greedy_greedy():
    models = models_of(GAUSSIAN, priors={"lapse": 0, "bonus": [1, 2]})
    assert {model.numeric_priors()["lapse"].values for model in models.values()} == {(0,)}
    assert models["bonus"].numeric_priors()["bonus"].values == (1, 2)
    assert models["greedy"].numeric_priors()["bonus"].values == (0,)


def test_a_table_and_one_persons_choices_are_enough():
    table = frame("state,action,next_state,probability,reward s,a,t,1,0 s,b,end,1,1 t,a,end,1,3")
    tables = biaslab.analyse(
        kind="choices",
        task={"table": table, "start": "s", "horizon": 2},
        choices=frame("episode,action 1,b 2,a 2,a 3,a 3,a"),
        simulated_episodes=30,
    ).tables
    assert tables["behaviour_checks"]["model"].nunique() == 4
    assert tables["verdicts"]["verdict"].tolist() == ["cannot_tell"]


def test_a_greedy_person_and_an_explorer_get_opposite_verdicts_in_any_unit():
    def verdicts(unit):
        task = GAUSSIAN | {"horizon": 10, "prior_sd": 10 * unit, "reward_sd": 3 * unit}
        people = {n: {"alpha": 0.6 / unit, "bonus": b} for n, b in (("dull", 0), ("keen", 1))}
        return biaslab.analyse(
            kind="choices",
            task=task,
            choices={"simulate": people, "episodes": 60},
            models={"greedy": {"bonus": 0}, "bonus": {}},
            group=False,
        ).tables["verdicts"][1:]

    points, cents = verdicts(1), verdicts(100)
    assert points["verdict"].tolist() == ["biased", "unbiased"]
    assert cents["bayes_factor"].tolist() == pytest.approx(points["bayes_factor"].tolist())
