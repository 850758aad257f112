"""Typed answers, group means and beliefs."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from biaslab.errors import InputError
from biaslab.settings.files import TableFile
from biaslab.tables.beliefs import read_beliefs
from biaslab.tables.estimates import read_estimates

NUMBERS = {
    "29,000": 29_000,
    "2.5 million": 2_500_000,
    "4.1million": 4_100_000,
    "2.707 Million": 2_707_000,
    "2,5 mln": 2_500_000,
    "a million": 10**6,
    "two hundred thousand": 200_000,
    "50k": 50_000,
    "7.000.000": 7_000_000,
    "3\xa0897\xa0483": 3_897_483,
    "3'000'000": 3_000_000,
    "2,50,000": 250_000,
    "250, 000": 250_000,
    "3,654.7": 3654.7,
    "35,000.": 35_000,
    "~2000": 2000,
    "about 40,000": 40_000,
    "34,000ish": 34_000,
    "−1.5e3": -1500,
    "1.234E+05": 123_400,
    ".5": 0.5,
    "-$1,200": -1200,
}
NOT_NUMBERS = {
    "no answer": ["", "NA", "NaN"],
    "not a number": ["no idea", "inf", "1e999", "10²", "1_000", "1/2", "100, 200", "--1"],
    "a bound or a range": ["more than 100", "<2,000", "1,500+", "7000-8000", "1-2 million", "+100"],
    "ambiguous separator": ["40.000", "45,00", "4,0000", "3,500,00", "2.800,000", "4.950000"],
    "a unit or an unknown word": ["2m", "3 mil", "6000km", "3 miliony"],
}


def answers(*texts):
    return read_estimates(pd.DataFrame({"item": "a", "anchor": 1, "estimate": list(texts)}))


@pytest.mark.parametrize(("text", "value"), NUMBERS.items())
def test_typed_numbers(text, value):
    assert answers("100", text).kept["estimate"].tolist() == [100, value]


@pytest.mark.parametrize(
    ("text", "reason"), [(text, reason) for reason, texts in NOT_NUMBERS.items() for text in texts]
)
def test_a_doubtful_answer_is_excluded_with_its_reason(text, reason):
    estimates = answers("100", text, "29,000")
    assert estimates.kept["estimate"].tolist() == [100, 29_000]
    assert estimates.excluded[["line", "text", "reason"]].to_numpy().tolist() == [[3, text, reason]]


def test_three_decimals_are_decimals_unless_others_group_with_points():
    assert answers("21.816", "46.0216", "47").kept["estimate"].tolist() == [21.816, 46.0216, 47]
    assert answers("21.816", "1.500.000", "29,000", "2.5").excluded["text"].tolist() == ["21.816"]


def test_a_unit_counts_when_most_answers_name_it():
    estimates = answers("29,000 ft", "8000 feet", "9000ft", "8848 meters", "7000")
    assert estimates.kept["estimate"].tolist() == [29_000, 8000, 9000, 7000]
    assert estimates.excluded["text"].tolist() == ["8848 meters"]


@settings(max_examples=40)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_numbers_that_a_program_wrote_read_back_exactly(values):
    assert answers(*map(repr, values)).kept["estimate"].tolist() == values


@settings(max_examples=40)
@given(st.lists(st.text("0123456789.,' -+ekm$%\n", max_size=9) | st.text(max_size=5)))
def test_every_row_is_kept_or_excluded(texts):
    estimates = answers("1", *texts)
    lines = sorted([*estimates.kept["line"], *estimates.excluded["line"]])
    assert lines == list(range(2, len(texts) + 3))
    assert np.isfinite(estimates.kept["estimate"]).all()


@pytest.mark.parametrize("anchor", ["high", "1O0", "5 m", "-", "inf", "45,00"])
def test_an_unreadable_anchor_stops_the_run(saved, anchor):
    with pytest.raises(InputError, match=f"survey.csv, line 3: anchor '{anchor}'"):
        read_estimates(saved(f'item,anchor,estimate\na,10,2\na,"{anchor}",2'))


def test_rows_without_their_labels_are_excluded_but_controls_need_no_condition(saved):
    text = "item,anchor,estimate,condition,participant\na,1,2,x,p\n,1,2,x,p\na,1,2,,p\na,1,2,x,\n"
    estimates = read_estimates(saved(text + "a,,2,,p"))
    assert estimates.excluded["reason"].tolist() == ["no item", "no condition", "no participant"]
    assert estimates.kept["condition"].tolist() == ["x", "all"]


def test_a_file_with_no_usable_answer_says_so():
    with pytest.raises(InputError, match=r"no usable answer.*'no idea'"):
        answers("no idea")


def test_group_means_keep_their_size_and_spread(saved):
    kept = read_estimates(saved('item,anchor,estimate,n,sd,se\na,1,2.5,"1,200",0.5,')).kept
    assert kept[["estimate", "n", "sd"]].to_numpy().tolist() == [[2.5, 1200, 0.5]]
    assert "se" not in kept


@pytest.mark.parametrize(
    ("row", "message"),
    [("lots,5,1", "estimate 'lots'"), ("2,2.5,1", "n '2.5'"), ("2,5,-1", "sd '-1' is negative")],
)
def test_faults_in_group_means_stop_the_run(saved, row, message):
    with pytest.raises(InputError, match=f"line 2: {message}"):
        read_estimates(saved(f"item,anchor,estimate,n,sd\na,1,{row}"))


def test_many_labs_typed_answers_agree_with_the_authors_cleaning(shared_data):
    path = shared_data / "anchoring" / "many_labs_1.csv"
    cleaned = read_estimates(TableFile(path=path)).kept
    typed = read_estimates(TableFile(path=path, columns={"estimate": "typed"}))
    assert len(cleaned) == 21_882
    assert len(typed.kept) + len(typed.excluded) == 24_627
    assert len(typed.kept) > len(cleaned)
    both = cleaned.merge(typed.kept, on="line")
    assert len(both) > 20_000
    assert (both["estimate_x"] == both["estimate_y"]).all()


def test_beliefs_take_an_sd_or_an_interval_row_by_row(saved):
    text = "item,mean,sd,low,high,coverage\na,5,2,1,9,\nb,5,,1,9,\nc,5,,1,9,80%\na,5,2,,,"
    beliefs = read_beliefs(saved(text))
    assert beliefs["item"].tolist() == ["a", "b", "c"]
    np.testing.assert_array_equal(
        beliefs[["sd", "low", "coverage"]],
        [[2, np.nan, np.nan], [np.nan, 1, 0.95], [np.nan, 1, 0.8]],
    )


def test_a_belief_may_lack_a_spread_that_the_study_states(saved):
    assert read_beliefs(saved("item,mean\na,5"), needs_spread=False)["sd"].isna().all()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("b,5,,,,", "'b' has no spread"),
        ("b,5,0,,,", "'b' has no spread"),
        ("b,5,,5,5,", "'b' has no spread"),
        ("b,5,,1,,", "only one end"),
        ("b,50,,1,9,", "outside its interval"),
        ("b,5,,1,9,95", "95% as 0.95"),
        ("b,,1,,,", "mean is missing"),
        ("a,6,1,,,", "differs from that on line 2"),
    ],
)
def test_faulty_beliefs(saved, row, message):
    with pytest.raises(InputError, match=f"survey.csv, line 3: .*{message}"):
        read_beliefs(saved(f"item,mean,sd,low,high,coverage\na,5,1,,,\n{row}"))


@pytest.mark.parametrize("named", [{}, {"participant": list("abc")}])
def test_the_beliefs_sd_beside_single_answers_does_not_make_them_groups(named):
    table = pd.DataFrame({"item": "a", "anchor": 1, "estimate": [2, 3, "no idea"], "sd": 4} | named)
    answers = read_estimates(table)
    assert "sd" not in answers.kept
    assert answers.excluded["text"].tolist() == ["no idea"]


def test_groups_that_share_a_cell_keep_their_own_sds():
    table = pd.DataFrame({"item": "a", "anchor": 1, "estimate": [2, 3], "sd": [4, 5]})
    assert read_estimates(table).kept["sd"].tolist() == [4, 5]


def test_a_bare_path_is_a_table_and_a_list_is_not(saved):
    path = saved("item,anchor,estimate\na,1,2\n").path
    assert read_estimates(str(path)).kept["estimate"].tolist() == [2]
    with pytest.raises(InputError, match=r"estimates: \[1, 2\] is not a table. Give a DataFrame"):
        read_estimates([1, 2])
