"""A recovery study's findings, in sentences."""

from collections.abc import Hashable, Mapping
from itertools import permutations
from typing import Any

import pandas as pd

from biaslab.arrays import Floats
from biaslab.inference.marginals import BARELY_MOVED_BITS
from biaslab.report import prose
from biaslab.studies.anchoring.answers.results import DECISIVE_ODDS
from biaslab.studies.choices.thresholds import SURE
from biaslab.studies.job import Job
from biaslab.studies.recovery.power import CURVE, FALSE_ALARM
from biaslab.studies.recovery.scores import FALSE_ALARMS
from biaslab.studies.recovery.settings import RecoveryStudy
from biaslab.studies.simulated.decisions import SURE_OF_ORDER, contrast_of
from biaslab.studies.simulated.shares import share_columns
from biaslab.studies.simulated.simulator import WHOLE
from biaslab.studies.simulated.subjects import AnchoringSubject
from biaslab.studies.simulated.wording import (
    assumptions,
    citation_of,
    describe,
    expectations,
    priors,
    unit_of,
)

Row = Mapping[Hashable, Any]


def sections(study: RecoveryStudy, tables: Mapping[str, pd.DataFrame]) -> list[prose.Section]:
    found = [_design(study, tables["procedure"])]
    if len(tables["recovery"]):
        found += [_parameters(study, tables["recovery"]), _calibration(tables["calibration"])]
    if len(study.model_names()) > 1:
        found.append(_confusion(study, tables["confusion"]))
    if study.sample_sizes:
        found.append(_power(study, tables["power"], tables["sample_size"]))
    return found


def _design(study: RecoveryStudy, layout: pd.DataFrame) -> prose.Section:
    count = prose.counted(study.simulation_count, *unit_of(study))
    start = "Each experiment had" if study.is_anchoring else "Each person played"
    plan = f"{start} {describe(layout, study, study)}."
    models = prose.joined(map(prose.text, study.model_names()))
    method = (
        f"We simulated {count} from the prior of each model ({models}), and fitted each "
        f"{unit_of(study)[0]} by exact enumeration under the same priors. {plan}"
    )
    return prose.Section(
        "What was simulated",
        [f"{count} for each model. {plan}", assumptions(study)],
        methods=[method, *priors(study, study.model_names())],
        citations=[citation_of(study)],
    )


def _name(row: Row) -> str:
    where = "" if row["condition"] == WHOLE else f", {prose.text(row['condition'])}"
    return f"{prose.text(row['parameter'])} ({prose.text(row['model'])}{where})"


def _share(row: Row | Mapping[str, Floats], name: str) -> str:
    return f"{row[name]:.1%} ({row['low']:.1%} to {row['high']:.1%})"


def _parameters(study: RecoveryStudy, recovery: pd.DataFrame) -> prose.Section:
    rows = recovery.to_dict("records")
    table = prose.table(
        ["Parameter", "Correlation", "Error (RMSE)", "True SD", "Bits", "Coverage", "Expected"],
        (
            [
                _name(row),
                *(prose.number(row[key], 2) for key in ("correlation", "rmse", "true_sd")),
                f"{row['information']:.2f}",
                _share(row, "coverage"),
                f"{row['expected_coverage']:.1%}",
            ]
            for row in rows
        ),
    )
    paragraphs = [
        table,
        "The correlation is Spearman's, of the truth and the posterior median. An error near the "
        "true values' SD means that the data added little. Coverage is that of the "
        f"{100 * study.credible_level:g}% credible interval, with its own 95% Monte Carlo "
        "interval. An interval ends on values of the prior and so holds more than its level: "
        "compare coverage with the expected column.",
    ]
    if weak := [_name(row) for row in rows if row["information"] < BARELY_MOVED_BITS]:
        paragraphs.append(
            f"**This design says almost nothing about {prose.joined(weak)}**: under "
            f"{BARELY_MOVED_BITS:g} bit on average. The estimates mostly repeat the prior."
        )
    return prose.Section("Parameters", paragraphs, ["parameter_recovery"])


def _calibration(calibration: pd.DataFrame) -> prose.Section:
    checks = prose.counted(len(calibration), "check")
    failed = [_name(row) for row in calibration.to_dict("records") if not row["uniform"]]
    verdict = (
        f"**The ranks are not uniform for {prose.joined(failed)}.** A correct fit fails like this "
        f"in at most {FALSE_ALARMS:.0%} of studies. If another seed fails too, do not trust the "
        "intervals."
        if failed
        else f"None of the {checks} finds that the true values rank unevenly within their "
        f"posteriors (smallest p = {prose.number(calibration['p_value'].min(), 2)}). So no fault "
        "shows in the fit. "
        "That does not make the estimates precise, nor the models true of people."
    )
    method = (
        "We checked calibration by Kolmogorov-Smirnov tests of the randomised rank of each true "
        f"value, and of its likelihood, within the posterior ({checks}, Bonferroni-corrected to "
        f"{FALSE_ALARMS:.0%})."
    )
    return prose.Section("Calibration", [verdict], ["rank_calibration"], [method])


def _confusion(study: RecoveryStudy, confusion: pd.DataFrame) -> prose.Section:
    right = confusion[confusion["model"] == confusion["fitted_model"]]
    total = right["simulations"].sum()
    pooled = share_columns("share", right["share"].mean() * total, total)
    table = prose.table(
        ["True model", *(f"Best fit: {prose.text(name)}" for name in right["model"])],
        (
            [prose.text(model), *(_share(row, "share") for row in rows.to_dict("records"))]
            for model, rows in confusion.groupby("model", sort=False)
        ),
    )
    lead = (
        f"The true model has the most evidence for {_share(pooled, 'share')} of "
        f"{unit_of(study)[1]}, where guessing gives {1 / len(right):.1%}. Ties split evenly. "
        "Brackets hold 95% Monte Carlo intervals."
    )
    return prose.Section("Models", [lead, table], ["confusion"])


def _power(study: RecoveryStudy, power: pd.DataFrame, needed: pd.DataFrame) -> prose.Section:
    rules = [_rule(study, decision) for decision in needed["decision"].unique()]
    rules += [_effects(study)] if study.is_anchoring else []
    curves = power.groupby(CURVE)
    findings = [
        _finding(study, row, curves.get_group(tuple(row[key] for key in CURVE)))
        for row in needed.to_dict("records")
    ]
    paragraphs = [*rules, "Brackets hold 95% Monte Carlo intervals.", prose.bullets(findings)]
    alarms = power[power["decision"] == FALSE_ALARM]
    if len(alarms):
        worst = alarms.sort_values("rate", kind="stable").to_dict("records")[-1]
        paragraphs.append(
            "Where all models are equally common, the same rule names a winner in "
            f"{_share(worst, 'rate')} of samples of "
            f"{prose.counted(worst['people'], 'person', 'people')}, and no more at other sizes."
        )
    method = f"Each power comes from {study.groups:,} independent simulated samples."
    return prose.Section("Power", paragraphs, ["power"], [*rules, method])


def _rule(study: RecoveryStudy, decision: str) -> str:
    if decision == "difference":
        return (
            "The power for a difference is the chance that the true model's fit puts two "
            f"conditions' median people in their true order with probability {SURE_OF_ORDER:g} or "
            "more. That probability comes from the two posteriors, and is not the bootstrap test "
            "of a real study's summary."
        )
    if study.is_anchoring:
        return (
            "The power for a model is the chance that, when everyone follows it, its Bayes factor "
            f"against every other model is {DECISIVE_ODDS} or more, and its lead in log evidence "
            "at least two standard errors across people."
        )
    sampled = ", confirmed by sampling" if len(study.model_names()) > 2 else ""
    rest = "" if study.majority == 1 else " and the rest follow the others equally"
    return (
        "The power for a model is the chance that random-effects selection gives it a protected "
        f"exceedance probability above {SURE:g}{sampled}, when {100 * study.majority:g}% of the "
        f"population follow it{rest}."
    )


def _effects(study: RecoveryStudy) -> str:
    """The effect sizes that the power is for."""
    if not (stated := expectations(study)):
        return "Each condition's parameters came from the prior, so power is an average over it."
    return (
        f"The median person had {stated}, at the prior's nearest values. All else "
        "came from the prior, and the fit knew none of this."
    )


def _finding(study: RecoveryStudy, row: Row, curve: pd.DataFrame) -> str:
    model = prose.text(row["model"])
    people = "people a condition" if study.is_anchoring else "people"
    contrast = prose.text(row["contrast"])
    what = f"{contrast}, under {model}" if contrast else f"Finding {model}"
    target = f"{100 * study.target_power:g}% power"
    if pd.isna(row["people"]):
        verdict = f"**no size in the range is enough** for {target}"
    elif pd.isna(row["people_safe"]):
        verdict = f"**{row['people']:,.0f} {people}** give {target}, though not beyond doubt"
    else:
        verdict = f"**{row['people']:,.0f} {people}** give {target}"
        if row["people_safe"] > row["people"]:
            verdict += f" ({row['people_safe']:,.0f} to be clear of Monte Carlo error)"
    if row["people"] == study.sizes()[0]:
        verdict += ", and no smaller size was tried"
    people_shown = curve["people"].max() if pd.isna(row["people"]) else row["people"]
    (at,) = curve[curve["people"] == people_shown].to_dict("records")
    finding = (
        f"{what}: {verdict}. With {at['people']:,}, power is {_share(at, 'rate')}, and "
        f"{at['wrong_rate'] * at['groups']:,.0f} of {at['groups']:,} samples reach a wrong "
        "conclusion."
    )
    if contrast and not _is_stated(study, row):
        finding += (
            f" Not both conditions state their {_parameter(study, row)}, so this is an average "
            "over random differences, many of them tiny."
        )
    return finding


def _parameter(study: RecoveryStudy, row: Row) -> str:
    assert isinstance(study.study, AnchoringSubject)
    return study.study.all_models()[row["model"]].parameter


def _is_stated(study: RecoveryStudy, row: Row) -> bool:
    key = _parameter(study, row)
    stated = [label for label, one in (study.conditions or {}).items() if one.ends(key)]
    return any(contrast_of(*pair) == row["contrast"] for pair in permutations(stated, 2))


_TABLES = ("procedure", "recovery", "calibration", "confusion", "power", "sample_size")


def write(job: Job) -> None:
    """The summary of a `recovery` study."""
    tables = {name: job.read(name, ["part", "fitted_model", "contrast"]) for name in _TABLES}
    found = sections(job.settings(RecoveryStudy), tables)
    job.write("summary", prose.page(job.study, found, simulated=True))
