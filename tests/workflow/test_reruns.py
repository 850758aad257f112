"""Only what depends on a change runs again, on a copy of the project that the tests may edit."""

import os
import shutil
from contextlib import contextmanager

import pytest
from support.workflow import ROOT, Lab

STUDIES = ("burn_in", "cognitive_load", "procrastination")
TARGETS = [f"results/{study}/summary.md" for study in STUDIES]


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    root = tmp_path_factory.mktemp("copy") / "études à faire"
    for folder in ("src", "workflow", "data", "profiles"):
        shutil.copytree(ROOT / folder, root / folder)
    for file in ("Snakefile", "config.yaml"):
        shutil.copy(ROOT / file, root)
    project = Lab(root, root, env={**os.environ, "PYTHONPATH": str(root / "src")})
    project.all_jobs = project.build(*TARGETS)
    return project


@contextmanager
def edited(path, old, new):
    """The edit keeps the file's date, as copying an older version over it would."""
    before, dates = path.read_text(encoding="utf-8"), path.stat()
    assert old in before

    def put(text):
        path.write_text(text, encoding="utf-8")
        os.utime(path, ns=(dates.st_atime_ns, dates.st_mtime_ns))

    put(before.replace(old, new, 1))
    try:
        yield
    finally:
        put(before)


def pending(project):
    return project.build(*TARGETS, "--dry-run")


def test_two_clean_builds_give_identical_tables(copy, shipped):
    def tables(project):
        files = [p for study in STUDIES for p in (project.folder / "results" / study).glob("*.*")]
        return {path.relative_to(project.folder): path.read_bytes() for path in files}

    assert tables(copy) == tables(shipped(*STUDIES)) != {}


def test_a_build_leaves_nothing_to_do_and_its_inputs_as_they_were(copy):
    assert pending(copy) == set()
    for path in (ROOT / "data").rglob("*.csv"):
        assert (copy.root / path.relative_to(ROOT)).read_bytes() == path.read_bytes()


def test_a_changed_data_file_reruns_its_study_alone(copy):
    with edited(copy.root / "data/anchoring/simulated_load_estimates.csv", "111.49", "110.49"):
        assert pending(copy) == {job for job in copy.all_jobs if job[1] == "cognitive_load"}


def test_a_changed_plotting_module_reruns_its_figures_alone(copy):
    with edited(
        copy.root / "src/biaslab/studies/tradeoff/figures.py", "Linear scale", "Plain scale"
    ):
        assert pending(copy) == {("tradeoff_figures", "burn_in"), ("tradeoff_summary", "burn_in")}


def test_a_changed_style_reruns_every_figure_and_no_fit(copy):
    with edited(copy.root / "src/biaslab/report/style.py", "#0072b2", "#0072b3"):
        rules = {rule for rule, _ in pending(copy)}
    assert {"tradeoff_figures", "anchoring_figures", "choice_figures"} <= rules
    assert not rules & {"simulate_chains", "fit_cost_ratios", "agent_likelihoods"}


def test_a_changed_value_reruns_what_follows_from_it_and_redraws_the_figure(copy):
    figure = copy.folder / "figures/burn_in/optimal_iterations.png"
    before = figure.read_bytes()
    with edited(copy.root / "config.yaml", "from: 0.001, to: 1,", "from: 0.01, to: 1,"):
        ran = copy.build(*TARGETS)
        assert pending(copy) == set()
    rules = ("optimal_iterations", "closed_forms", "tradeoff_figures", "tradeoff_summary")
    assert ran == {(rule, "burn_in") for rule in rules} == pending(copy)
    assert figure.read_bytes() != before


def test_results_are_not_trusted_once_their_records_are_lost(copy):
    shutil.rmtree(copy.folder / ".snakemake")
    assert pending(copy) == copy.all_jobs


def test_a_changed_template_reruns_its_summary_alone(copy):
    template = copy.root / "src/biaslab/studies/tradeoff/summary.md.jinja"
    with edited(template, "No data were used", "We used no data"):
        assert pending(copy) == {("tradeoff_summary", "burn_in")}
