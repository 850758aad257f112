"""Delay choices: the equations, the units, and what is refused."""

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad
from scipy.special import expit

import biaslab

QUESTIONS = pd.DataFrame(
    [(20, 0, 50, 30, "later"), (40, 7, 45, 21, "sooner"), (-10, 0, -30, 60, "later")],
    columns=["sooner_amount", "sooner_delay", "later_amount", "later_delay", "action"],
)
CURVE = {"discount": 0.03, "s": 0.7, "beta": 0.8, "delta": 0.995}


def fitted(choices, unit="days", **keys):
    task = {"name": "intertemporal", "delay_unit": unit}
    return biaslab.analyse(kind="choices", task=task, choices=choices, group=False, **keys).tables


def chance_of_later(model):
    own = fitted(QUESTIONS, models={"one": model})["choice_probabilities"]["probability"]
    return np.where(QUESTIONS["action"] == "later", own, 1 - own)


def weight(d, discount=0, s=1, beta=1, delta=1):
    return beta ** (d > 0) * delta**d / (1 + (discount * d) ** s)


@pytest.mark.parametrize("names", [CURVE, ["discount"], ["discount", "s"], ["beta", "delta"]])
def test_chances_half_life_and_area_follow_the_curve(names):
    curve, q = {name: CURVE[name] for name in names}, QUESTIONS
    gap = q.later_amount * weight(q.later_delay, **curve)
    gap -= q.sooner_amount * weight(q.sooner_delay, **curve)
    assert chance_of_later({**curve, "alpha": 0.1}) == pytest.approx(expit(0.1 * gap))
    derived = fitted(q, models={"one": {**curve, "alpha": 0.1}})["derived"]
    found = derived.set_index("quantity")["median"]
    assert weight(found["half_life"], **curve) == pytest.approx(0.5)
    assert found["auc"] == pytest.approx(quad(lambda d: weight(d, **curve), 0, 60)[0] / 60)
    assert found.get("log_k") == (np.log(0.03) if "discount" in curve else None)


def test_the_heuristic_puts_off_losses():
    weights = {"alpha": 0.1, "relative_amount": 1, "absolute_delay": 0.02, "relative_delay": 0.5}
    by_hand = [3 + 30 / 35 - 1.9, 0.5 + 5 / 42.5 - 1.08, -2 - 1 + 2.5]
    found = chance_of_later({"rule": "itch", **weights, "intercept": -0.3, "lapse": 0})
    assert found == pytest.approx(expit(by_hand))


def test_cents_and_weeks_change_no_conclusion():
    agent = {"beta": 0.7, "delta": 0.99, "alpha": 0.3}
    usual = fitted({"simulate": {"one": agent}, "episodes": 60})
    choices = usual["simulated_choices"].copy()
    choices[["sooner_amount", "later_amount"]] *= 100
    choices[["sooner_delay", "later_delay"]] /= 7
    other = fitted(choices, "weeks")
    assert np.ptp(usual["comparison"]["log_evidence"]) > 1
    pd.testing.assert_frame_equal(usual["comparison"], other["comparison"], atol=1e-3)
    days, weeks = (one["derived"].query("quantity == 'half_life'") for one in (usual, other))
    for column in ("median", "low", "high"):
        assert list(7 * weeks[column]) == pytest.approx(list(days[column]), rel=1e-3)


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("20,7,50,7", "is not later"),
        ("20,-1,50,7", "sooner_delay is -1"),
        ("20,0,50,", "later_delay is blank"),
        ("20,0,50,a month", "later_delay 'a month' is not a number"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*is not a number")
def test_a_faulty_question_names_its_line(tmp_path, row, problem):
    (file := tmp_path / "choices.csv").write_text(f"{QUESTIONS.to_csv(index=False)}{row},later\n")
    with pytest.raises(biaslab.InputError, match=f"line 5.*{problem}"):
        fitted(str(file))


@pytest.mark.parametrize(
    ("model", "problem"),
    [({}, "nothing says how it discounts"), ({"rule": "itch", "repeat": 1}, "nothing to repeat")],
)
def test_a_model_that_would_do_nothing_is_refused(model, problem):
    with pytest.raises(biaslab.InputError, match=problem):
        fitted(QUESTIONS, models={"mine": model})


def test_an_empty_row_between_questions_changes_nothing(tmp_path):
    header, first, *rest = QUESTIONS.to_csv(index=False).splitlines(keepends=True)
    (file := tmp_path / "choices.csv").write_text("".join([header, first, ",,,,\n\n", *rest]))
    model = {"one": {"rule": "hyperbolic", "discount": [0.01, 0.1], "alpha": 1, "lapse": 0}}
    found, clean = (fitted(one, models=model)["comparison"] for one in (str(file), QUESTIONS))
    pd.testing.assert_frame_equal(found, clean)


@pytest.mark.parametrize("column", ["sooner_amount", "later_amount", "later_delay"])
def test_an_empty_column_of_questions_is_named(tmp_path, column):
    QUESTIONS.assign(**{column: ""}).to_csv(file := tmp_path / "questions.csv", index=False)
    with pytest.raises(biaslab.InputError, match=f"line 2.*{column} is missing"):
        biaslab.analyse(
            kind="recovery",
            study={"kind": "choices", "task": {"name": "intertemporal", "questions": str(file)}},
        )
