"""Delay choices in whole studies: real data, verdicts, design, and a second task."""

import runpy

import numpy as np
import pandas as pd
import pytest
from support.workflow import ROOT

import biaslab

KIRBY = ROOT / "data/designs/kirby_27.csv"
HYPERBOLIC = {"hyperbolic": {"rule": "hyperbolic"}}
ASKED = {"name": "intertemporal", "questions": str(KIRBY)}


def test_kirby_files_give_k_within_the_questionnaires_own_range(shared_data):
    columns = {"action": "R", "sooner_amount": "A", "later_amount": "B", "later_delay": "DB"}
    folder = shared_data / "choices/kirby_27"
    tables = biaslab.analyse(
        kind="choices",
        task="intertemporal",
        choices={"path": str(folder / "*.txt"), "columns": columns},
        actions={"sooner": "0", "later": "1"},
        models=HYPERBOLIC,
        group=False,
    ).tables
    found = tables["parameters"].query("parameter == 'discount'").set_index("participant")["median"]
    inside = []
    for file in sorted(folder.glob("*.txt")):
        rows = pd.read_csv(file, sep="\t")
        # The questionnaire scores small, medium and large amounts apart, each by nine ranks of k.
        tie, size = (rows.B / rows.A - 1) / rows.DB, pd.cut(rows.B, [0, 40, 70, 90])
        low = tie.where(rows.R == 0).groupby(size, observed=True).max()
        high = tie.where(rows.R == 1).groupby(size, observed=True).min()
        if (low < high).all():
            inside.append(low.min() < found[file.stem] < high.max())
    assert len(found) == 15 and len(inside) == 13 and all(inside)


def test_log_k_agrees_with_the_authors(shared_data):
    people = pd.read_csv(shared_data / "choices/xu_2020_authors_fits.csv", dtype={0: str})[::8]
    columns = {"action": "R", "sooner_amount": "RA", "later_amount": "RB", "later_delay": "DB"}
    file = {"path": str(ROOT / "data/choices/xu_2020.csv"), "columns": columns}
    derived = biaslab.analyse(
        extends="patience",
        choices={**file, "where": {"Participant": list(people["Participant"])}},
        models={"hyperboloid": {"rule": "hyperboloid"}},
        effects=None,
        group=False,
    ).tables["derived"]
    ours = derived.query("quantity == 'log_k'").set_index("participant")["mean"]
    assert ours.corr(people.set_index("Participant")["logk"]) > 0.95


@pytest.mark.parametrize("model", [{"rule": "hyperbolic"}, {"discount": [0, 0.01, 0.02, 0.04]}])
def test_plain_impatience_is_no_bias_even_if_no_model_has_it(model):
    agents = {"steady": {"delta": 0.985, "alpha": 1}, "biased": {"discount": 0.02, "alpha": 1}}
    verdicts = biaslab.analyse(
        kind="choices",
        task="intertemporal",
        choices={"simulate": agents, "episodes": 200},
        models={"only": model},
        group=False,
    ).tables["verdicts"]
    found = verdicts.set_index("participant")["verdict"]
    assert (found["steady"], found["biased"]) == ("unbiased", "biased")


def test_chosen_questions_beat_random_ones_and_can_be_asked():
    study = {"kind": "choices", "task": "intertemporal", "models": HYPERBOLIC}
    design = biaslab.analyse(kind="design", study=study, about="discount", choose=4, simulations=80)
    best, questions = design.tables["candidate_pairs"].iloc[0], design.tables["questions"]
    assert (best["first"], best["told_apart"]) == ("chosen", True)
    assert len(questions.drop_duplicates()) == 4 and "questions.csv" in design.summary
    played = biaslab.analyse(
        **study | {"task": {"name": "intertemporal", "questions": questions}},
        choices={"simulate": {"one": {"discount": 0.01, "alpha": 1}}},
        group=False,
    ).tables["simulated_choices"]
    pd.testing.assert_frame_equal(played[questions.columns], questions)


def test_recovery_from_questions_follows_their_units():
    weekly = pd.read_csv(KIRBY).assign(later_delay=lambda rows: rows.later_delay / 7)
    usual, other = (
        biaslab.analyse(
            kind="recovery",
            study={"kind": "choices", "task": {**ASKED, "questions": asked}, "models": HYPERBOLIC},
            simulations=30,
        )
        .tables["recovery"]
        .set_index("parameter")
        .loc["discount"]
        for asked in (str(KIRBY), weekly)
    )
    assert usual["correlation"] > 0.8
    assert other["correlation"] == pytest.approx(usual["correlation"], abs=1e-3)


@pytest.mark.parametrize("verdict", ["shared", "separate"])
def test_two_tasks_tell_shared_from_unrelated_patience(verdict):
    simulated = runpy.run_path(ROOT / "benchmarks/across_tasks.py")["study"]
    rates = np.geomspace(0.02, 0.4, 12)
    others = rates if verdict == "shared" else rates[[6, 2, 10, 4, 8, 0, 11, 3, 7, 1, 9, 5]]
    study = simulated(rates, others, seed=0, episodes=40)
    assert study.tables["sharing"]["verdict"].iloc[0] == verdict
    at_work = study.tables["estimates"].query("task == 'homework' and participant == ''").iloc[0]
    assert at_work["low"] < 7 * np.median(rates) < at_work["high"], "per week, as the first task"
    assert verdict == "separate" or "are simulated" in study.summary


def test_a_claim_of_present_bias_warns_if_no_sooner_option_was_delayed():
    study = biaslab.analyse(
        kind="choices",
        task={"name": "intertemporal", "sooner_delays": 0},
        choices={"simulate": {"one": {"beta": 0.5, "alpha": 1}}, "episodes": 100},
        models={"only": {"beta": [0.5, 1], "alpha": 1}},
        group=False,
    )
    assert "No sooner option was delayed" in study.summary
