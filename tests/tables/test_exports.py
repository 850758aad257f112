"""Exports as they come: wide, coded, in several files, or from SPSS and Stata."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from biaslab.errors import InputError
from biaslab.settings.files import TableFile
from biaslab.tables.choices import read_choices
from biaslab.tables.estimates import read_estimates
from biaslab.tables.people import read_people

WIDE = "site;age;low;high;Q3\n01;30,5;11,5;;\n02;41;;-99;\n02;;;;13\n"
VERSIONS = {
    "low": {"item": "a", "anchor": 1.234},
    "high": {"item": "a", "anchor": 20},
    "Q3": {"item": "a"},
}
CODED = "item,anchor,estimate,condition\na,low,1,x\na,high,2,y\na,,3,x\na,none asked,4,x\n"


def cells(frame, *names):
    return frame[list(names)].astype(object).where(frame.notna(), None).to_numpy().tolist()


def test_a_wide_row_gives_the_versions_that_its_person_saw(saved):
    table = saved(WIDE, wide=VERSIONS, missing={"estimate": -99})
    answers = read_estimates(table, covariates=["age"], factors=["site"])
    assert cells(answers.kept, "participant", "anchor", "estimate", "age", "site", "line") == [
        ["line 2", 1.234, 11.5, 30.5, "01", 2],
        ["line 4", None, 13, None, "02", 4],
    ]
    assert cells(answers.excluded, "line", "item", "reason") == [[3, "a", "no answer"]]


def test_a_wide_question_may_take_its_anchor_and_range_from_other_columns(saved):
    holds = {name: {"column": f"wine_{name}"} for name in ("anchor", "low", "high")}
    text = "wine,wine_anchor,wine_low,wine_high,tea\n20,79,10,30,5\n25,12,15,50,6"
    kept = read_estimates(saved(text, wide={"wine": holds, "tea": None})).kept
    assert cells(kept, "item", "anchor", "estimate", "low", "high") == [
        ["wine", 79, 20, 10, 30],
        ["tea", None, 5, None, None],
        ["wine", 12, 25, 15, 50],
        ["tea", None, 6, None, None],
    ]


def test_a_wide_table_may_have_a_row_per_item(saved):
    wide = {end: {"anchor": {"column": f"{end}_anchor"}} for end in ("low", "high")}
    kept = read_estimates(saved("item,low,high,low_anchor,high_anchor\na,3,7,1,9", wide=wide)).kept
    assert cells(kept, "item", "anchor", "estimate") == [["a", 1, 3], ["a", 9, 7]]
    assert "participant" not in kept


def test_a_questionnaire_of_choices_may_be_wide(saved):
    table = saved("Q1,Q2\nnow,\nlater,now", wide={"Q1": {"delay": 7}, "Q2": {"delay": 30}})
    assert cells(read_choices(table, numbers=["delay"]), "line", "step", "action", "delay") == [
        [2, 0, "now", 7],
        [2, 1, "", 30],
        [3, 0, "later", 7],
        [3, 1, "now", 30],
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"wide": {"Q33": {"anchor": 1}}}, "no column 'Q33'. Did you mean 'Q3'"),
        ({"wide": {"Q3": {"ancor": 1}}}, "'ancor'.*Did you mean 'anchor'"),
        ({"wide": ["Q3"]}, "nothing gives the anchor"),
        ({"wide": VERSIONS, "columns": {"anchor": "age"}}, "both `wide` and `columns`"),
        ({"wide": VERSIONS, "missing": {"estimat": 1}}, "`missing` names 'estimat'"),
        ({}, "`wide`"),
    ],
)
def test_faults_in_wide(saved, settings, message):
    with pytest.raises(InputError, match=message):
        read_estimates(saved(WIDE, **settings))


@pytest.mark.parametrize(
    "anchors",
    [
        {"item": "a", "anchor": ["low", "high", "none asked"], "value": [5, 50, None]},
        {"item": ["a"], "Low": 5, "High": 50, "none asked": None, "unit": "feet"},
        {
            "item": "a",
            "anchor": ["low", "high", "high", "none asked"],
            "condition": [None, "x", "y", None],
            "value": [5, 40, 50, None],
        },
    ],
)
def test_labels_of_anchors_get_their_values(saved, anchors):
    kept = read_estimates(saved(CODED), anchors=pd.DataFrame(anchors)).kept
    np.testing.assert_array_equal(kept["anchor"], [5, 50, np.nan, np.nan])


@pytest.mark.parametrize(
    ("anchors", "message"),
    [
        (None, "line 2, and 2 more: anchor 'low' is a label.*`anchors`"),
        ({"item": ["a"], "low": 5, "none asked": None}, "line 3: .*'a' with the anchor 'high'"),
        ({"item": ["a", "b"], "low": [None, 1], "high": 2, "none asked": None}, "line 2: .*'low'"),
        ({"item": "a", "anchor": "low", "value": [1, 2]}, "another value"),
        ({"item": ["a"], "anchor": "low", "number": 1}, "no column 'value'"),
    ],
)
def test_a_label_with_no_value_never_becomes_a_control(saved, anchors, message):
    with pytest.raises(InputError, match=message):
        read_estimates(saved(CODED), anchors=anchors and pd.DataFrame(anchors))


@pytest.mark.parametrize("name", ["condition", "anchor"])
def test_chandlers_file_reads_as_it_is(shared_data, name):
    folder = shared_data / "anchoring"
    values = pd.read_csv(folder / "chandler_2016_anchors.csv")
    kept = read_estimates(
        TableFile(
            path=folder / "chandler_2016.csv",
            wide=list(values["item"].unique()),
            columns={name: "Anchortype"},
            where={"DROP": 0},
        ),
        anchors=TableFile(path=values, columns={name: "Anchortype", "value": "anchor"}),
        covariates=["magnitude", "Anchortype"],
    ).kept
    assert len(kept) == 1071
    assert (kept["estimate"] > kept["anchor"]).sum() == 25
    adjustment = 1 - kept["estimate"] / kept["anchor"]
    medians = adjustment.groupby([kept["magnitude"], kept["Anchortype"]]).median()
    np.testing.assert_allclose(medians, [0.036, 0.100, 0.250, 0.312], atol=6e-4)


def test_stated_ranges_are_each_persons_own(saved):
    header = "item,anchor,estimate,low,high\n"
    kept = read_estimates(saved(header + "a,1,5,2,8\na,1,6,9,3\na,1,7,,\na,1,7,2,lots")).kept
    assert cells(kept, "low", "high") == [[2, 8], *[[None, None]] * 3]
    assert "line 3, and 1 more: low '9' and high '3' are no range" in kept.attrs["notes"][0]
    assert "low" not in read_estimates(saved(header + "a,1,5,1,9\na,9,6,1,9")).kept


@pytest.fixture(params=["sav", "dta"])
def labelled(request, tmp_path):
    """`labelled(columns, labels)` writes a file in which -99 is declared missing."""

    def save(columns, labels, **settings):
        path, frame = tmp_path / f"survey.{request.param}", pd.DataFrame(columns)
        coded = [name for name in frame if (frame[name] == -99).any()]
        if request.param == "sav":
            missing = {"missing_ranges": {name: [-99] for name in coded}}
        else:
            frame = frame.astype(dict.fromkeys(coded, object)).replace(-99, "a")
            missing = {"missing_user_values": {name: ["a"] for name in coded}}
        write = getattr(pyreadstat, f"write_{request.param}")
        write(frame, str(path), variable_value_labels=labels, **missing)
        return TableFile(path=path, **settings)

    return save


def test_value_labels_name_things_and_leave_numbers_alone(labelled):
    columns = {"item": "Zürich", "anchor": [1, 2, 1, 2], "estimate": [0, 12.5, -99, 7]}
    columns |= {"sex": [1, 2, 1, 1], "mood": [1, 4, 7, 7], "ok": [1, 1, 1, 0]}
    labels = {"anchor": {1: "low", 2: "high"}, "estimate": {0: "none"}, "ok": {1: "yes", 0: "no"}}
    labels |= {"sex": {1: "f", 2: "m"}, "mood": {1: "sad", 7: "glad"}}
    table = labelled(columns, labels, where={"ok": "yes"})
    anchors = pd.DataFrame({"item": ["Zürich"], "low": 5, "high": 50})
    answers = read_estimates(table, anchors=anchors, covariates=["sex", "mood"])
    assert cells(answers.kept, "item", "anchor", "estimate", "sex", "mood") == [
        ["Zürich", 5, 0, "f", 1],
        ["Zürich", 50, 12.5, "m", 4],
    ]
    assert cells(answers.excluded, "line", "reason") == [[4, "no answer"]]
    assert "estimate '0' has the label 'none'" in answers.kept.attrs["notes"][0]
    with pytest.raises(InputError, match="anchor 'low' is a label"):
        read_estimates(table)


def test_labelled_choices_keep_their_rewards_as_numbers(labelled):
    labels = {"action": {1: "left", 2: "right", 3: "slow"}, "reward": {0: "loss", 1: "win"}}
    table = labelled({"action": [2, 3, 1], "reward": [1, 0, 0]}, labels, missing="slow")
    assert cells(read_choices(table), "action", "reward") == [["right", 1], ["", None], ["left", 0]]


@pytest.fixture
def folder(tmp_path):
    """`folder({name: text})` writes the files in a folder with brackets in its name."""

    def save(files):
        root = tmp_path / "raw [2]"
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        return root

    return save


@pytest.mark.parametrize("pattern", ["", "*.csv", "p*", "**/*.csv"])
def test_each_file_is_a_participant(folder, pattern):
    files = {"p10.csv": "action;reward\nb;2,5", "p2.csv": "reward,action\n1,a\n0,c"}
    root = folder(files | {"~$p2.csv": "lock", ".p2.csv": "hidden", "run.log": "text"})
    choices = read_choices(TableFile(path=root / pattern, where={"action": ["a", "b"]}))
    assert cells(choices, "participant", "action", "reward", "source", "line") == [
        ["p2", "a", 1, "p2.csv", 2],
        ["p10", "b", 2.5, "p10.csv", 2],
    ]


def test_files_of_one_name_go_by_their_folders_unless_a_column_says_who(folder):
    root = folder({"ann/day.csv": "who,action\nx,a", "bo/day.csv": "who,action\nx,b"})
    assert read_choices(root / "*" / "day.csv")["participant"].tolist() == ["ann/day", "bo/day"]
    table = TableFile(path=root / "*" / "day.csv", columns={"participant": "who"})
    assert read_choices(table)["participant"].tolist() == ["x", "x"]
    assert read_people(TableFile(path=root / "ann", columns=table.columns))["participant"][0] == "x"


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("action\nb", "b.csv has no column 'reward', and a.csv has"),
        ("action,reward\nb,1\nb,x", "b.csv, line 3: reward 'x'"),
        ("action,reward\nb,1\n\nb,1", "b.csv, line 4: a row with no action"),
        ("action,reward\n", "b.csv has no rows"),
    ],
)
def test_a_fault_names_its_own_file(folder, second, message):
    with pytest.raises(InputError, match=message):
        read_choices(folder({"a.csv": "action,reward\na,1", "b.csv": second}))


def test_a_pattern_that_matches_nothing_says_so(tmp_path):
    with pytest.raises(InputError, match=r"no file .*\*\.csv"):
        read_choices(tmp_path / "*.csv")


def test_a_huge_file_is_refused_by_its_size_alone(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(101_000_000)
    with pytest.raises(InputError, match=r"huge\.csv is larger than 100 MB"):
        TableFile(path=tmp_path / "huge.csv").files()
