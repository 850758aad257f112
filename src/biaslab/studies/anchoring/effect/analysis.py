"""The steps that answer an anchoring study's first two questions."""

import pandas as pd

from biaslab.errors import InputError
from biaslab.inference.terms import covariates
from biaslab.studies.anchoring.effect import changes
from biaslab.studies.anchoring.effect.contrasts import contrasted
from biaslab.studies.anchoring.effect.groups import group_effect_table
from biaslab.studies.anchoring.effect.people import own_slopes
from biaslab.studies.anchoring.effect.sites import heterogeneity_table
from biaslab.studies.anchoring.effect.size import MANY_CONDITIONS, effect_table
from biaslab.studies.anchoring.settings import MEASURES, AnchoringCovariates, AnchoringFit
from biaslab.studies.anchoring.survey import Survey, load_survey
from biaslab.studies.job import Job, stacked


def measure_anchoring(job: Job) -> None:
    """Whether there is anchoring, and how much."""
    study = job.settings(AnchoringFit)
    survey = load_survey(study.estimates, study.beliefs, study)
    rows = survey.rows
    if survey.is_grouped:
        effect = group_effect_table(rows, study, study.resamples, job.rng(1))
    else:
        effect = effect_table(rows, study.resamples, job.rng(1))
    people, reliability = own_slopes(
        contrasted(rows[:0] if survey.is_grouped else rows), job.rng(2)
    )
    job.write("anchoring_effect", effect)
    job.write("heterogeneity", heterogeneity_table(effect))
    job.write("people_slopes", people)
    job.write("reliability", reliability)


def explain_anchoring(job: Job) -> None:
    """What changes the slope, the adjustment and the models' parameters."""
    study = job.settings(AnchoringCovariates)
    survey = survey_with_covariates(study)
    formulas = study.effects if study.effects.keys() & set(MEASURES) else _usual_formulas(survey)
    fits = {"anchoring": changes.slope_effects, "adjustment": changes.adjustment_effects}
    tables = [fit(survey.rows, formulas[name]) for name, fit in fits.items() if name in formulas]
    job.write(
        "effects",
        stacked([pd.DataFrame(columns=changes.COLUMNS), *tables, job.read("fit_effects")]),
    )
    job.write("notes", pd.DataFrame({"note": survey.notes}))


def survey_with_covariates(study: AnchoringCovariates) -> Survey:
    names = [name for formula in study.effects.values() for name in covariates(formula)]
    survey = load_survey(study.estimates, study.beliefs, study, dict.fromkeys(names), study.people)
    if survey.is_grouped and study.effects:
        raise InputError(
            "effects: a formula needs single answers, and these rows are groups. Remove it, and "
            "compare the conditions in `anchoring_effect.csv` and `differences.csv`."
        )
    return survey


def _usual_formulas(survey: Survey) -> dict[str, str]:
    """A few conditions are compared unasked, on the slope or else on the adjustment."""
    if survey.is_grouped:
        return {}
    used = contrasted(survey.rows)
    name, rows = (
        ("anchoring", used) if len(used) else ("adjustment", survey.rows.query("cell >= 0"))
    )
    cells = rows.groupby(["item", "condition"]).size().unstack()
    is_crossed = bool(cells.notna().all(axis=1).any()) and len(rows) > 4 * cells.size
    is_apart = name == "adjustment" or (used["against"] != "conditions").all()
    can_compare = is_crossed and is_apart and rows["person"].nunique() > 2 * cells.shape[1]
    return {name: "condition"} if can_compare and 1 < cells.shape[1] < MANY_CONDITIONS else {}
