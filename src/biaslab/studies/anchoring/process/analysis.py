"""The steps that fit the models to single answers, and gather the fits."""

import zlib

import numpy as np
import pandas as pd

from biaslab.arrays import Floats
from biaslab.inference.posterior import model_probabilities
from biaslab.models.anchoring.built_in import BUILT_IN
from biaslab.studies.anchoring.blanks import blank
from biaslab.studies.anchoring.effect.analysis import survey_with_covariates
from biaslab.studies.anchoring.experiment import load_experiment
from biaslab.studies.anchoring.process import results
from biaslab.studies.anchoring.process.beliefs import with_beliefs
from biaslab.studies.anchoring.process.evidence import evidence_table
from biaslab.studies.anchoring.process.fit import DRAWS, Fit, fit_model
from biaslab.studies.anchoring.process.gains import alternatives, gains
from biaslab.studies.anchoring.process.predicted import chain_bins, fitted_bins
from biaslab.studies.anchoring.settings import AnchoringAnswers, AnchoringRivals
from biaslab.studies.anchoring.steps import FITS
from biaslab.studies.anchoring.survey import Survey
from biaslab.studies.job import Job, stacked


def fit_answers(job: Job) -> None:
    """Fits the built-in models, or one of the user's, to single answers."""
    study = job.settings(AnchoringAnswers)
    survey = survey_with_covariates(study)
    rows = with_beliefs(survey) if study.process and not survey.is_grouped else survey.rows[:0]
    models = {name: own.build(name) for name, own in study.models.items()} or BUILT_IN
    found = [{name: pd.DataFrame(columns=["model"]) for name in FITS}]
    for done, (name, model) in enumerate(models.items() if len(rows) else ()):
        job.progress("models fitted to single answers", done, len(models))
        rng, formula = job.rng(zlib.crc32(name.encode())), study.effects.get(model.parameter)
        fit = fit_model(
            model, rows, study, study.single_answers, rng, formula, study.effects.values()
        )
        found.append(_tables(fit, survey, alternatives(rows, job.rng())))
    for name in FITS:
        job.write(name, stacked([tables[name] for tables in found]))


def _tables(fit: Fit, survey: Survey, pairs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    name, whole = fit.model.name, _whole_evidence(fit)
    # Where nobody could have seen another anchor, only the given beliefs can tell models apart.
    gain = gains(fit, pairs) if len(pairs) else whole
    scores = pd.DataFrame({"gain": gain, "whole": whole}).groupby(fit.rows["person"]).sum()
    about = {
        "model": name,
        "basis": "gain" if len(pairs) else "whole",
        "answers": len(fit.rows),
        "conditional_on": results.assumptions(fit),
        "effective_draws": DRAWS,
        "evidence_error": np.sqrt(len(scores)) * scores["gain"].std(),
        "converged": fit.peak.converged,
    }
    return {
        "fit_about": pd.DataFrame([about]),
        "fit_scores": scores.reset_index().assign(model=name),
        "fit_posteriors": results.posterior_table(fit),
        "fit_marginals": results.marginal_table(fit),
        "fit_people": results.people_table(fit, gain),
        "fit_beliefs": results.belief_table(fit, survey.setup.scale),
        "fit_effects": results.effect_table(fit),
        "fit_bins": fitted_bins(fit, survey),
    }


def _whole_evidence(fit: Fit) -> Floats:
    """Laplace's log evidence for the answers themselves, shared out among them."""
    likelihood, point = fit.likelihood, fit.explored[0].point
    each = likelihood.personal(point).log_evidence / np.bincount(likelihood.people)
    occam = np.linalg.slogdet(likelihood.surface.covariance(point))[1] - point @ point
    return np.asarray(each[likelihood.people] + occam / 2 / len(fit.rows))


def fit_single_answers(job: Job) -> None:
    """Gathers the models' fits to single answers. A table of groups gets the chain's answers."""
    study, about = job.settings(AnchoringRivals), job.read("fit_about", ["conditional_on"])
    models = list(study.all_models())
    tables = {} if about.empty else _gathered(job, about, models)
    if about.empty and len(cells := job.read("predictions")):
        experiment = load_experiment(study.estimates, study.beliefs, study)
        step = float(job.read("costs")["proposal_sd"].iloc[0])
        bins = chain_bins(experiment, cells["iterations"].to_numpy(), step)
        tables["answer_distributions"] = _side_by_side(bins, models)
    for name in ("evidence", "posteriors", "marginals", "people", "beliefs", "distributions"):
        columns = [*blank(f"answer_{name}"), *(models if name == "distributions" else ())]
        job.write(
            f"answer_{name}", tables.get(f"answer_{name}", pd.DataFrame()).reindex(columns=columns)
        )
    job.write(
        "diagnostics", about.assign(participant="").reindex(columns=list(blank("diagnostics")))
    )


def _gathered(job: Job, about: pd.DataFrame, models: list[str]) -> dict[str, pd.DataFrame]:
    scores = job.read("fit_scores").set_index("model").loc[models].reset_index()
    whole = evidence_table(scores, "whole").set_index("model")[["difference", "ties_with_best"]]
    evidence = evidence_table(scores, "gain").merge(about, on="model").assign(belief_draws=0)
    people = job.read("fit_people", ["conditional_on"])
    if len(people):
        people = people.sort_values(["participant", "condition"])
        logs = people["log_evidence"].to_numpy().reshape(-1, len(models))
        people["model_probability"] = model_probabilities(logs).ravel().round(6)
    return {
        "answer_evidence": evidence.join(whole.add_prefix("whole_"), on="model"),
        "answer_posteriors": job.read("fit_posteriors", ["conditional_on"]),
        "answer_marginals": job.read("fit_marginals"),
        "answer_people": people,
        "answer_beliefs": job.read("fit_beliefs"),
        "answer_distributions": _side_by_side(job.read("fit_bins"), models),
    }


def _side_by_side(bins: pd.DataFrame, models: list[str]) -> pd.DataFrame:
    shares = {name: own["share"].to_numpy() for name, own in bins.groupby("model")}
    first: pd.DataFrame = bins[bins["model"] == bins["model"].iloc[0]].drop(
        columns=["model", "share"]
    )
    return first.assign(**{name: shares.get(name, np.nan) for name in models})
