"""The steps that make the tables of an `anchoring` study."""

from functools import partial

from biaslab.studies.anchoring.answers import results
from biaslab.studies.anchoring.answers.predicted import distribution_table
from biaslab.studies.anchoring.answers.study import fit_conditions
from biaslab.studies.anchoring.comparison import compare_models
from biaslab.studies.anchoring.diagnostics import agreement_table, belief_table, sample_table
from biaslab.studies.anchoring.experiment import load_experiment
from biaslab.studies.anchoring.fit import Fit
from biaslab.studies.anchoring.policy import policies_of, stopping_table
from biaslab.studies.anchoring.scales import floats
from biaslab.studies.anchoring.scores import anchoring_index
from biaslab.studies.anchoring.sensitivity import sensitivity_table
from biaslab.studies.anchoring.settings import (
    AnchoringAnswers,
    AnchoringData,
    AnchoringFit,
    AnchoringRivals,
)
from biaslab.studies.anchoring.traces import trace_table
from biaslab.studies.job import Job


def simulate_chains(job: Job) -> None:
    """The exact chain from each anchor of an `anchoring` study, by iteration."""
    data = job.settings(AnchoringData)
    job.write("traces", trace_table(load_experiment(data.estimates, data.beliefs, data)))


def optimal_iterations(job: Job) -> None:
    """When each chain of an `anchoring` study should stop, at every cost ratio."""
    job.write("optimal_iterations", stopping_table(job.read("traces")))


def fit_cost_ratios(job: Job) -> None:
    """The cost ratio of each condition, with its interval and its checks."""
    study = job.settings(AnchoringFit)
    experiment = load_experiment(study.estimates, study.beliefs, study)
    fit = Fit(experiment, job.read("optimal_iterations"))
    resampled = fit.bootstrap(study.resamples, job.rng())
    costs = fit.costs(resampled)
    tables = {
        "costs": costs,
        "differences": resampled.differences(list(costs["condition"]), floats(costs["cost_ratio"])),
        "predictions": fit.predictions,
        "losses": fit.losses(),
        "proposals": fit.proposals(),
        "sensitivity": sensitivity_table(fit),
        "agreement": agreement_table(fit.predictions),
        "anchoring_index": anchoring_index(fit.predictions),
        "beliefs_used": belief_table(experiment),
        "sample": sample_table(experiment, study.resamples, resampled.no_spread),
        "excluded": experiment.survey.excluded,
    }
    for name, table in tables.items():
        job.write(name, table)


def compare_rivals(job: Job) -> None:
    """The resource-rational model against its rivals, on items left out of the fit."""
    data = job.settings(AnchoringRivals)
    experiment = load_experiment(data.estimates, data.beliefs, data)
    policies = policies_of(experiment, job.read("optimal_iterations"))
    comparison = compare_models(
        experiment, job.read("traces"), policies, list(data.all_models().values())
    )
    job.write("comparison", comparison.models)
    job.write("parameters", comparison.parameters)
    job.write("item_losses", comparison.items)


def fit_single_answers(job: Job) -> None:
    """Fits the models to the whole distribution of an `anchoring` study's single answers."""
    study = job.settings(AnchoringAnswers)
    experiment = load_experiment(study.estimates, study.beliefs, study)
    proposal_sd = float(job.read("costs")["proposal_sd"].iloc[0])
    progress = partial(job.progress, "fits to single answers")
    models = study.all_models()
    conditions = (
        []
        if experiment.is_grouped
        else fit_conditions(
            experiment,
            study.single_answers,
            proposal_sd,
            job.rng(),
            list(models.values()),
            progress,
        )
    )
    job.write("answer_evidence", results.evidence_table(conditions))
    job.write("answer_posteriors", results.posterior_table(conditions))
    job.write("answer_marginals", results.marginal_table(conditions))
    job.write("answer_people", results.people_table(conditions))
    iterations = job.read("predictions")["iterations"].to_numpy()
    job.write(
        "answer_distributions",
        distribution_table(experiment, conditions, iterations, proposal_sd, list(models)),
    )
