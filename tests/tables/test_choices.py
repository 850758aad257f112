"""Choices as steps and as submissions."""

from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

from biaslab.errors import InputError
from biaslab.settings.files import TableFile
from biaslab.tables.choices import read_choices
from biaslab.tables.layout import MissingColumnError
from biaslab.tables.people import read_people

STEPS = "participant,episode,step,action,horizon\n"


@pytest.mark.parametrize("origin", [0, 1])
def test_shuffled_rows_come_back_in_the_order_of_play(origin):
    played = [(p, e, s) for p in ("p2", "p10") for e in ("game 9", "game 10") for s in range(3)]
    frame = pd.DataFrame(played, columns=["participant", "episode", "step"])
    frame = frame.assign(action=range(12), step=frame["step"] + origin)
    choices = read_choices(frame.sample(frac=1, random_state=0))
    assert "day" not in choices
    assert choices["action"].tolist() == [str(action) for action in range(12)]
    assert choices["step"].tolist() == [0, 1, 2] * 4
    assert choices["episode_index"].tolist() == np.repeat(range(4), 3).tolist()


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("episode,action\npractice,a\nmain,a\npractice,b", [2, 4, 3]),
        ("condition,episode,action\ny,2,a\nx,1,a\ny,1,a\nx,2,a", [4, 2, 3, 5]),
        ("condition,episode,action\ny,3,a\nx,2,a\ny,1,a", [4, 3, 2]),
    ],
)
def test_named_episodes_and_blocks_go_by_the_file(saved, text, lines):
    assert read_choices(saved(text))["line"].tolist() == lines


def test_optional_columns(saved):
    choices = read_choices(saved("action,next_state,reward,horizon\n0,NA,1,2\n1,,NA,"))
    assert choices["participant"].tolist() == ["all", "all"]
    assert choices["next_state"].tolist() == ["NA", ""]
    np.testing.assert_array_equal(choices["reward"], [1, np.nan])
    assert choices["horizon"].tolist() == [2, 2]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("ann,1,2,a,3", "gap before step 2 of episode '1': step 1 is missing"),
        ("ann,2,2,a,3", "step 0 is missing"),
        ("ann,1,0,a,3", "duplicate of line 2"),
        ("ann,1,1.5,a,3", "not a whole number"),
        ("ann,1,1,a,4", "horizon changes from 3 to 4"),
        ("ann,2,0,a,", "has no horizon"),
    ],
)
def test_a_faulty_step_names_file_line_and_participant(saved, row, message):
    with pytest.raises(InputError, match=rf"survey.csv, line 4 \(participant 'ann'\): .*{message}"):
        read_choices(saved(f"{STEPS}ann,1,0,a,3\nbo,1,0,a,3\n{row}"))


def test_early_late_and_never_are_data(saved):
    choices = read_choices(saved("deadline,day,count\n5,-1,2\n5,5.9,1\n5,3,0\n5,9,1\n5,never,7"))
    assert "action" not in choices
    np.testing.assert_array_equal(choices["day"], [-1, 5, 9, np.nan])
    assert choices["count"].tolist() == [2, 1, 1, 7]
    assert choices["episode_index"].tolist() == [0, 1, 2, 3]


def test_numbers_count_from_the_start(saved):
    choices = read_choices(saved("deadline,day,start\n45010,45012.5,45000"))
    assert choices[["deadline", "day"]].to_numpy().tolist() == [[10, 12]]


@pytest.mark.parametrize(
    "day",
    [
        "2024-03-13",
        "2024-03-13T23:59:59-08:00",
        "2024/3/13 00:01",
        "20240313",
        "13/03/2024 23:59",
        "3/13/24 11:59 PM",
        "13.03.2024",
        "13-Mar-24",
        "Wednesday, 13 March 2024, 11:59 PM",
        "March 13th, 2024 at 5pm",
    ],
)
def test_work_on_the_deadline_day_is_on_time(saved, day):
    table = saved(f'deadline,day\n2024-03-13 12:00,"{day}"\n2024-03-13,')
    choices = read_choices(table, start=date(2024, 2, 27))
    assert choices["deadline"].tolist() == [15, 15]  # 2024 is a leap year.
    np.testing.assert_array_equal(choices["day"], [15, np.nan])


@pytest.mark.parametrize(("order", "deadline"), [("day_first", 31), ("month_first", 1)])
def test_the_order_of_day_and_month_is_never_guessed(saved, order, deadline):
    text = "start,deadline,day\n01/01/2024,01/02/2024,"
    with pytest.raises(InputError, match=r"line 2: deadline '01/02/2024'.*`dates: day_first`"):
        read_choices(saved(text))
    assert read_choices(saved(text, dates=order))["deadline"].tolist() == [deadline]


def test_one_date_can_show_the_order_of_all(saved):
    choices = read_choices(saved("start,deadline,day\n01/01/2024,01/02/2024,25/01/2024"))
    assert choices[["deadline", "day"]].to_numpy().tolist() == [[31, 24]]


def test_dates_in_workbooks_and_frames(workbook):
    header = ["start", "deadline", "day"]
    rows = [[datetime(2024, 1, 2), date(2024, 1, 9), d] for d in (datetime(2024, 1, 9, 23), None)]
    for table in workbook({"Data": [header, *rows]}), pd.DataFrame(rows, columns=header):
        np.testing.assert_array_equal(read_choices(table)[header[1:]], [[7, 7], [7, np.nan]])


@pytest.mark.parametrize(
    ("text", "start", "message"),
    [
        ("deadline,day\n2024-02-01,2024-02-01", None, "Add a `start` column"),
        ("deadline,day\n2024-02-01,2024-02-30", "2024-01-01", "day '2024-02-30' is not a date"),
        ("deadline,day\n2024-02-01,12", "2024-01-01", "day '12' is not a date"),
        ("deadline,day\n2024-02-01,", "2024-03-01", "before the start"),
        ("deadline,day\n13/02/2024,02/14/2024", "2024-01-01", "do not agree"),
        ("deadline,day\n45010,45012", None, "ten years"),
        ("deadline,day\n5,soon", None, "day 'soon' is not a number"),
        ("deadline,day,start\n5,1,0", 0, "Remove one"),
        ("deadline,day,count\n5,1,-1", None, "count '-1'"),
        ("participant,episode,deadline,day\na,1,5,1\na,1,5,2", None, "duplicate of line 2"),
        ("start,deadline,handed in\n0,5,1", None, "no column 'day'"),
        ("action\nwait", 0, "Remove `start`"),
    ],
)
def test_faulty_submissions(saved, text, start, message):
    with pytest.raises(InputError, match=message):
        read_choices(saved(text), start=start)


def test_open_university_submissions_match_the_counts_of_the_source(shared_data):
    choices = read_choices(TableFile(path=shared_data / "choices" / "oulad_submissions.csv"))
    lateness = np.sign(choices["day"] - choices["deadline"])
    assert lateness.value_counts().to_dict() == {-1: 3440, 0: 2552, 1: 1299}
    assert lateness.isna().sum() == 2022


def test_a_lost_action_is_not_skipped_where_order_gives_the_step():
    with pytest.raises(InputError, match=r"line 4.*a row with no action"):
        read_choices(pd.DataFrame({"action": ["wait", None, "work"]}))
    assert len(read_choices(pd.DataFrame({"action": ["wait", "work", None]}))) == 2


def test_rewards_may_be_true_or_false():
    choices = pd.DataFrame({"action": "a", "reward": [True, False, "TRUE"]})
    assert read_choices(choices)["reward"].tolist() == [1, 0, 1]


def test_a_missed_trial_keeps_its_step_and_has_no_reward(saved):
    text = "step,action,reward\n98,a,1\n99,timeout,0\n100,,\n101,b,-99.0"
    text = text.replace("\n98", "".join(f"\n{step},a,1" for step in range(98)) + "\n98")
    choices = read_choices(saved(text, missing=["timeout", 99, -99])).tail(4)
    assert choices["action"].tolist() == ["a", "", "", "b"]
    assert choices["step"].tolist() == [98, 99, 100, 101]
    np.testing.assert_array_equal(choices["reward"], [1, np.nan, np.nan, np.nan])


def test_further_columns_are_mapped_and_typed(saved):
    table = saved("action;RA;Cue;age\na;2,5;red;30\n;;;NA", columns={"amount": "RA"})
    choices = read_choices(
        table, numbers=["amount"], covariates=["cue", "age", "sex"], optional=["sex"]
    )
    np.testing.assert_array_equal(choices[["amount", "age"]], [[2.5, 30], [np.nan, np.nan]])
    assert choices["cue"].fillna("?").tolist() == ["red", "?"]
    assert "sex" not in choices
    with pytest.raises(MissingColumnError, match=r"survey.csv, line 1.*`columns: .delay") as error:
        read_choices(table, numbers=["amount", "delay"])
    assert error.value.column == "delay"
    with pytest.raises(InputError, match="line 3: amount is missing"):
        read_choices(saved("action,amount\na,1\nb,"), numbers=["amount"])


def test_a_frame_takes_the_settings_of_a_file_and_survives_a_dump():
    frame = pd.DataFrame({"key": ["a", "x", "b"], "phase": ["test", "test", "practice"]})
    assert TableFile.model_validate(frame).files() == []
    table = TableFile(path=frame, columns={"action": "key"}, where={"phase": "test"}, missing="x")
    again = TableFile.model_validate(table.model_dump())
    assert again.path is frame
    assert read_choices(again)["action"].tolist() == ["a", ""]
    assert table.name in table.model_dump_json()


def test_people_have_numbers_or_labels(saved):
    people = read_people(saved("participant;age;group;iq\n007;30,5;a;99\n8;;;1O1\n9;4;2;98"))
    assert people["participant"].tolist() == ["007", "8", "9"]
    np.testing.assert_array_equal(people["age"], [30.5, np.nan, 4])
    assert people["group"].fillna("?").tolist() == ["a", "?", "2"]
    assert "line 3 (participant '8'): iq '1O1' is not a number" in people.attrs["notes"][0]
    assert list(read_people(saved("participant,Age,x\na,1,2"), ["age", "y"]))[:-2] == [
        "participant",
        "age",
    ]
    with pytest.raises(InputError, match=r"line 3 .*also on line 2"):
        read_people(saved("participant,age\na,1\na,1"))


def test_missed_trials_as_pandas_writes_them(saved):
    frame = pd.DataFrame({"participant": list("aaab"), "action": [0, None, 1, None], "ok": 1.0})
    choices = read_choices(saved(frame.to_csv(), where={"ok": 1}))
    assert choices["action"].tolist() == ["0", "", "1"]
    assert "line 5 (participant 'b'): this participant has no action" in choices.attrs["notes"][0]
