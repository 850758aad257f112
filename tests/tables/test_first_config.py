"""`biaslab init --from` writes a config that reads the file, once its gaps are filled in."""

import pandas as pd
import pytest
import yaml
from pydantic import ValidationError

from biaslab.cli import main
from biaslab.running.first_config import first_config
from biaslab.settings.files import TableFile
from biaslab.tables.choices import read_choices
from biaslab.tables.estimates import read_estimates


@pytest.fixture
def guessed(tmp_path, monkeypatch):
    """`guessed(text)` saves an export, and gives the study that is guessed for it."""
    monkeypatch.chdir(tmp_path)

    def guess(text, fill_in="FILL_IN"):
        (tmp_path / "My export.csv").write_text(text)
        config = first_config(tmp_path / "My export.csv", tmp_path).replace("FILL_IN", fill_in)
        return yaml.safe_load(config)["studies"]["my_export"]

    return guess


def test_long_estimates_under_a_title(guessed):
    study = guessed("Pilot\nid;Subject;Question;Anchor;Answer\n1;a;x;1;2,5\n2;b;x;9;7")
    kept = read_estimates(TableFile(**study["estimates"])).kept
    assert kept[["participant", "estimate"]].to_numpy().tolist() == [["a", 2.5], ["b", 7]]
    assert "anchors" not in study


def test_wide_estimates_need_their_anchors_filled_in(guessed):
    text = 'Progress,"a: #1 low",a_1_high,no control\n100,5,,\n100,,7,\n100,,,6'
    with pytest.raises(ValidationError, match="still says FILL_IN"):
        TableFile(**guessed(text)["estimates"])
    kept = read_estimates(TableFile(**guessed(text, fill_in="3")["estimates"])).kept
    assert kept.fillna(0)[["item", "anchor", "estimate"]].to_numpy().tolist() == [
        ["a_1", 3, 5],
        ["a_1", 3, 7],
        ["no", 0, 6],
    ]


def test_anchors_that_are_labels_ask_for_a_table(guessed):
    assert guessed("item,anchor,estimate\na,low,1\na,high,2")["anchors"] == "FILL_IN"


@pytest.mark.parametrize("later", ["1", "2"])
def test_delay_choices_show_which_label_is_later(guessed, later):
    sooner = "21"[later == "2"]
    rows = "".join(f"\n{now},50,30,{later if now < 30 else sooner}" for now in range(5, 50, 5))
    study = guessed("amount_sooner,amount.later,delay_later,choice" + rows)
    assert study["task"] == {"name": "intertemporal"}
    assert study["actions"] == {"sooner": sooner, "later": later}
    numbers = ["sooner_amount", "later_amount", "later_delay"]
    choices = read_choices(TableFile(**study["choices"]), numbers=numbers)
    assert choices["sooner_amount"].tolist() == list(range(5, 50, 5))


@pytest.mark.parametrize(
    "text",
    ["subjID,trial,choice\np,1,a\np,2,b\np,3,a\nq,1,b\nq,2,b\nq,3,a", "Q1,Q2,Q3\na,b,a\nb,b,a"],
)
def test_other_choices_are_trials(guessed, text):
    study = guessed(text)
    choices = read_choices(TableFile(**study["choices"]))
    assert study["task"] == {"name": "trials"}
    assert choices.groupby("participant")["action"].sum().tolist() == ["aba", "bba"]


def test_the_command_writes_beside_the_data_and_never_overwrites(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"action": ["a", "b"]}).to_csv("pulls.csv")
    main(["init", "study", "--from", "pulls.csv"])
    assert '"../pulls.csv"' in (tmp_path / "study" / "config.yaml").read_text()
    with pytest.raises(SystemExit, match="exists already"):
        main(["init", "study", "--from", "pulls.csv"])
