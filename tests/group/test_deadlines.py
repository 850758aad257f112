"""The shipped counts of real submissions."""

import pandas as pd
import pytest
from support.workflow import ROOT

COUNTS = ROOT / "data" / "deadlines" / "submissions.csv"


def test_the_counts_are_those_of_the_single_submissions(shared_data):
    single = pd.read_csv(shared_data / "choices" / "oulad_submissions.csv")
    expected = single.value_counts(["deadline", "day"], dropna=False).sort_index().reset_index()
    pd.testing.assert_frame_equal(pd.read_csv(COUNTS), expected)


def test_the_study_shows_the_real_timing_and_does_not_overclaim(lab):
    lab.build("results/deadlines/summary.md")
    shares = lab.table("deadlines", "behaviour").set_index(["model", "measure", "step"])["observed"]
    assert shares["impatient", "worked_on_day", 0] == pytest.approx(2552 / 9313)
    assert shares["impatient", "worked_by_day", -1] == pytest.approx(3440 / 9313)
    summary = lab.summary("deadlines")
    assert "Timing does not tell present bias from plain impatience" in summary
    assert "no share of people can be assigned to a model" in summary
    assert lab.table("deadlines", "population").empty
