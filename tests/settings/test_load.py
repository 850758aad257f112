import pytest
from support.workflow import ROOT

from biaslab.errors import InputError
from biaslab.running.documents import read_document
from biaslab.running.load import load_project


def load(**user):
    return load_project(ROOT / "config.yaml", user)


def test_a_users_studies_are_built_alone():
    project = load(studies={"small_steps": {"extends": "burn_in", "proposal_sd": "2.5e-1"}})
    assert list(project.studies) == ["small_steps"]
    assert project.studies["small_steps"].proposal_sd == 0.25


def test_a_seed_follows_the_name_and_not_the_position():
    study = {"kind": "tradeoff"}
    first, second = load(studies={"a": study, "b": study}), load(studies={"b": study})
    assert first.seed_of("b") == second.seed_of("b") != first.seed_of("a")
    assert load(seed=1, studies={"b": study}).seed_of("b") != second.seed_of("b")


def test_a_swap_changes_one_shipped_value():
    before, after = load(), load(set=["studies.burn_in.proposal_sd=0.5"])
    assert after.studies["burn_in"].proposal_sd == 0.5
    assert [name for name in before.studies if before.studies[name] != after.studies[name]] == [
        "burn_in"
    ]


def test_a_swapped_filter_stays_text():
    study = load(set=["studies.many_labs.estimates.where.id=010"]).studies["many_labs"]
    assert study.estimates.where == {"id": ("010",)}


@pytest.mark.parametrize(
    "name", ["..", "../up", "/abs", "a/b", "a\\b", ".hidden", "", "-x", "{a}", "a\n", "Gallery"]
)
def test_a_study_name_cannot_leave_its_folder(name):
    with pytest.raises(InputError, match="folder"):
        load(studies={name: {"kind": "tradeoff"}})


@pytest.mark.parametrize(
    ("user", "message"),
    [
        ({"study": {}}, "study: unknown key. Did you mean 'studies'"),
        ({"studies": {}}, "studies: there are none"),
        ({"studies": {"a": {"kind": "tradeof"}}}, "a.kind: .* Did you mean 'tradeoff'"),
        ({"studies": {"burn_in": {"proposal_sd": 2}}}, "burn_in.kind: .* `extends: burn_in`"),
        ({"studies": {"a": {"extend": "burn_in"}}}, "a.extend: .* Did you mean 'extends'"),
        ({"set": ["studies.burn_in.proposal_sd="]}, "the value is empty"),
        ({"set": ["studies.burnin.proposal_sd=1"]}, "Did you mean 'burn_in'"),
        ({"set": ["studies.burn_in"]}, "studies.STUDY.KEY=VALUE"),
    ],
)
def test_a_bad_config_names_the_key(user, message):
    with pytest.raises(InputError, match=message):
        load(**user)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("studies:\n  a: {}\n  a: {}\n", "line 3: the key 'a' appears twice"),
        ("studies:\n\ta: {}\n", "line 2: .* no tabs"),
        ("", "no keys"),
        ("start: 2024-31-01", "line 1: 2024-31-01 is not a date"),
        ("studies: {1.10: {}}", "YAML reads 1.10 as 1.1"),
        ("a:\n  where: {id: [7, 010]}", "line 2: YAML reads 010 as 8. Put it in quotes"),
        ("missing: [NO, -99]", "YAML reads NO as False"),
        ("where: {load: no}", "YAML reads no as False"),
    ],
)
def test_bad_yaml_names_the_line(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_document(tmp_path / "mine.yaml")


def test_an_input_must_exist_and_lie_outside_the_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    studies = {"a": {"kind": "anchoring", "estimates": "results/a/costs.csv"}}
    with pytest.raises(InputError, match=r"studies\.a\.estimates: there is no file"):
        load(studies=studies)
    (tmp_path / "results/a").mkdir(parents=True)
    (tmp_path / "results/a/costs.csv").touch()
    with pytest.raises(InputError, match="Copy it out of results/"):
        load(studies=studies)
