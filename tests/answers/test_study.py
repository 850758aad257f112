import numpy as np
import pandas as pd
import pytest
from support.anchoring import BELIEFS, experiment, simulate

from biaslab.models.anchoring.built_in import BUILT_IN
from biaslab.studies.anchoring.answers import results
from biaslab.studies.anchoring.answers.hierarchy import fit_model
from biaslab.studies.anchoring.answers.predicted import distribution_table
from biaslab.studies.anchoring.answers.refits import BeliefDraws, refits
from biaslab.studies.anchoring.answers.settings import AnswerPriors
from biaslab.studies.anchoring.answers.study import fit_conditions, sample_of
from biaslab.studies.anchoring.answers.summary import section
from biaslab.studies.anchoring.figures.answers import answer_distributions

MODELS = list(BUILT_IN)
MAIN = ["resource_rational"]
QUICK = {"noise": [0.05, 0.3, 1], "lapse": [0.01, 0.1], "plausible_sds": [0.5, 1, 1.5, 2, 3, 5]}


def fitted(study, models=MODELS, proposal_sd=1.0, **priors):
    priors = AnswerPriors(**QUICK | priors)
    return fit_conditions(
        study, priors, proposal_sd, np.random.default_rng(0), [BUILT_IN[m] for m in models]
    )


def cost(conditions):
    return results.posterior_table(conditions).iloc[0]


def answers(value=0.1, seed=0, **design):
    return simulate({"all": value}, np.random.default_rng(seed), **design)


@pytest.mark.parametrize(("model", "value"), list(zip(MODELS, [0.15, 4, 1.5, 0.4, 0], strict=True)))
def test_each_model_is_picked_on_its_own_answers(model, value):
    evidence = results.evidence_table(fitted(experiment(answers(value, model=model))))
    assert evidence["model"][0] == model
    assert evidence["model_probability"].sum() == pytest.approx(1)
    assert not evidence["ties_with_best"].all()


def test_intervals_cover_costs_that_vary_between_people():
    rng, covered, widths, personal = np.random.default_rng(1), [], [], []
    for median in np.geomspace(0.05, 0.25, 8):
        own = median * np.exp(0.5 * rng.standard_normal(50))
        conditions = fitted(experiment(simulate({"all": own}, rng)), MAIN)
        low, high = cost(conditions)[["ci_low", "ci_high"]]
        covered.append(low <= median <= high)
        widths.append(high / low)
        people = results.people_table(conditions).set_index("participant")
        people = people.loc[[f"all_{k}" for k in range(50)]]
        personal.append((people["ci_low"] <= own) & (own <= people["ci_high"]))
    assert all(covered)
    assert np.median(widths) < 2.5
    assert np.mean(personal) > 0.9
    assert np.corrcoef(np.log(people["estimate"]), np.log(own))[0, 1] > 0.6


def test_beliefs_from_controls_widen_the_interval_or_are_named_as_known():
    study = experiment(answers(controls=12), None)
    known, drawn = (cost(fitted(study, MAIN, belief_draws=count)) for count in (0, 12))
    assert (known["conditional_on"], drawn["conditional_on"]) == (
        "beliefs; proposal_sd",
        "proposal_sd",
    )
    assert drawn["ci_high"] / drawn["ci_low"] > known["ci_high"] / known["ci_low"]


@pytest.mark.parametrize(("units", "proposal_sd"), [("belief", 1.0), ("item", 30.0)])
def test_a_refit_agrees_with_a_whole_fit_under_the_redrawn_beliefs(units, proposal_sd):
    rows = answers(controls=20).query("item in ['item_1', 'item_2']")
    study = experiment(rows, None, units=units, proposal_sd=proposal_sd)
    (condition,) = fitted(study, MAIN, proposal_sd, belief_draws=0, spread=[0, 0.1])
    plain, beliefs = condition.results[MAIN[0]].fit, study.beliefs
    shifts, ratios = np.array([[0.4, -0.3]]), np.array([[1.3, 1.2]])
    moved = beliefs.assign(
        centre=beliefs.centre + shifts[0] * beliefs.spread, spread=beliefs.spread * ratios[0]
    )
    before, after = (sample_of(study, condition.rows, b, proposal_sd) for b in (beliefs, moved))
    items = pd.factorize(condition.rows["item"], sort=True)[0]
    (quick,) = refits(
        BUILT_IN[MAIN[0]], plain, before, items, BeliefDraws(shifts, ratios, units == "item")
    )
    whole = fit_model(BUILT_IN[MAIN[0]], plain.grid, after)
    found, expected, unmoved = (
        fit.grid.marginal(fit.posterior, "median").cumsum() for fit in (quick, whole, plain)
    )
    assert np.abs(found - expected).max() < 0.05 < 0.1 < np.abs(unmoved - expected).max()


def test_item_units_need_few_step_sizes_and_keep_the_spreads_uncertainty():
    rows = answers(people=2, controls=50)
    free, rounded = (
        BeliefDraws.of(experiment(rows, None, **settings), 200, np.random.default_rng(0)).ratios
        for settings in ({}, {"units": "item", "proposal_sd": 30})
    )
    assert pd.DataFrame(rounded).nunique().max() <= 8
    assert np.log(rounded).std(axis=0) == pytest.approx(np.log(free).std(axis=0), rel=0.15)


def test_metres_and_shuffled_rows_change_nothing():
    feet = answers(people=15, controls=15)
    metres = feet.assign(anchor=feet.anchor * 0.3048, estimate=feet.estimate * 0.3048)
    first, second = (
        fitted(experiment(rows, None), ["resource_rational", "linear_pull"], belief_draws=3)
        for rows in (feet, metres.sample(frac=1, random_state=0))
    )
    for table in (results.posterior_table, results.evidence_table, results.people_table):
        pd.testing.assert_frame_equal(table(first), table(second), rtol=1e-5, atol=1e-5)


def test_the_log_scale_is_the_linear_fit_of_the_logarithms():
    logs = answers(people=15)
    logs[["anchor", "estimate"]] /= 1000
    centre, sd = BELIEFS["mean"] / 1000, BELIEFS["sd"] / 1000
    low, high = (np.exp(centre + side * 1.959963984540054 * sd) for side in (-1, 1))
    ranges = BELIEFS[["item"]].assign(mean=np.exp(centre), low=low, high=high)
    raised = logs.assign(anchor=np.exp(logs.anchor), estimate=np.exp(logs.estimate))
    linear = fitted(experiment(logs, BELIEFS.assign(mean=centre, sd=sd)), MAIN)
    logged = fitted(experiment(raised, ranges, scale="log"), MAIN)
    pd.testing.assert_frame_equal(results.marginal_table(linear), results.marginal_table(logged))


def test_item_units_give_the_cost_in_those_units():
    rows = answers().query("item == 'item_2'")
    in_sds = cost(fitted(experiment(rows), MAIN))
    in_units = cost(fitted(experiment(rows, units="item", proposal_sd=80), MAIN, 80.0))
    assert in_units["estimate"] == pytest.approx(80 * in_sds["estimate"], rel=0.01)


def test_anchors_that_differ_for_everyone_with_no_participant_column():
    rows = answers(people=40).drop(columns="participant")
    rows["anchor"] += np.random.default_rng(2).uniform(-1, 1, len(rows))
    study = experiment(rows)
    conditions = fitted(study, MAIN)
    assert cost(conditions)["ci_low"] <= 0.1 <= cost(conditions)["ci_high"]
    assert "one answer a person" in cost(conditions)["conditional_on"]
    assert results.people_table(conditions).empty
    bins = distribution_table(study, conditions, np.zeros(len(study.cells), int), 1.0, MODELS)
    assert len(bins.groupby(["item", "anchor_low"])) == 6
    below = bins.groupby("item")[["observed", *MAIN]].cumsum()
    assert (below["observed"] - below[MAIN[0]]).abs().max() < 0.26
    assert bins.groupby("item")[MAIN[0]].sum().between(0.95, 1).all()


def test_a_table_of_groups_gets_the_chain_with_its_atom_at_the_anchor():
    groups = BELIEFS[:2].assign(anchor=[500.0, 900.0], estimate=[450.0, 1100.0])
    study = experiment(groups.drop(columns=["mean", "sd"]))
    bins = distribution_table(study, [], np.array([0, 200]), 1.0, MODELS)
    assert bins["observed"].isna().all()
    assert bins["observed_centre"].unique().tolist() == [450, 1100]
    stays, settles = (part for _, part in bins.groupby("item"))
    assert stays.query("bin_low < 500 < bin_high")[MAIN[0]].tolist() == [1]
    middles = (settles["bin_low"] + settles["bin_high"]) / 2
    assert middles[settles[MAIN[0]].idxmax()] == pytest.approx(1200, abs=16)


@pytest.fixture(scope="module")
def tables():
    study = experiment(answers(0.4, model="linear_pull", people=20))
    conditions = fitted(study)
    made = (results.evidence_table, results.posterior_table, results.marginal_table)
    return study.model, *(table(conditions) for table in made)


@pytest.mark.parametrize(
    ("order", "tied", "loss", "words"),
    [
        (["linear_pull", "no_anchoring"], False, 1.0, "also puts `linear_pull` first."),
        (["no_anchoring", "linear_pull"], False, 1.0, "**The two criteria disagree:**"),
        (["no_anchoring", "linear_pull"], True, 1.0, "Neither rules out `linear_pull`"),
        (["no_anchoring", "linear_pull"], None, np.nan, "no held-out loss"),
    ],
)
def test_the_summary_sets_the_evidence_against_the_held_out_loss(tables, order, tied, loss, words):
    cells = pd.DataFrame({"model": order, "held_out_loss": loss, "ties_with_best": [True, tied]})
    text = " ".join(section(*tables, cells).paragraphs)
    assert words in text
    assert "**`linear_pull` has the highest evidence**" in text
    assert "conditional on the beliefs" in text


def test_models_that_predict_alike_tie():
    rows = answers(people=10)
    study = experiment(rows.assign(estimate=rows["anchor"]))
    conditions = fitted(study, cost_ratio=0.5, iterations=0, anchor_weight=1)
    evidence = results.evidence_table(conditions)
    assert set(evidence.query("ties_with_best")["model"]) == {
        "resource_rational",
        "fixed_iterations",
        "linear_pull",
    }
    posteriors, marginals = results.posterior_table(conditions), results.marginal_table(conditions)
    cells = evidence.assign(held_out_loss=0.0)
    assert "**tie**" in section(study.model, evidence, posteriors, marginals, cells).paragraphs[0]


def test_the_figure_has_a_panel_per_item_and_marks_each_anchor():
    rows = simulate({"$a$": 0.1, "b": 0.2}, np.random.default_rng(0), people=8)
    study = experiment(rows[rows["item"] != "item_6"])
    conditions = fitted(study, ["resource_rational", "linear_pull"])
    bins = distribution_table(study, conditions, np.zeros(len(study.cells), int), 1.0, MODELS)
    figure = answer_distributions(bins, ["linear_pull", *MAIN], is_log=False, statistic="mean")
    assert [axes.get_title() for axes in figure.axes] == [f"item_{k}" for k in range(1, 6)]
    (anchors,) = (line for line in figure.axes[0].lines if line.get_marker() == "^")
    assert np.nanmax(anchors.get_xdata()) == np.nanmin(anchors.get_xdata()) == rows["anchor"][0]
    assert "linear_pull (best rival)" in [text.get_text() for text in figure.legends[0].texts]
