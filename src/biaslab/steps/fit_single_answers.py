"""Fits the five models to the whole distribution of an `anchoring` study's single answers."""

from functools import partial

from biaslab.anchoring.answers import results
from biaslab.anchoring.answers.predicted import distribution_table
from biaslab.anchoring.answers.study import fit_conditions
from biaslab.settings.anchoring import AnchoringAnswers
from biaslab.steps.anchoring_data import load_experiment
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    study = job.settings(AnchoringAnswers)
    experiment = load_experiment(study.estimates, study.beliefs, study)
    proposal_sd = float(job.read("costs")["proposal_sd"].iloc[0])
    progress = partial(job.progress, "fits to single answers")
    conditions = (
        []
        if experiment.is_grouped
        else fit_conditions(
            experiment, study.single_answers, proposal_sd, job.rng(), progress=progress
        )
    )
    job.write("answer_evidence", results.evidence_table(conditions))
    job.write("answer_posteriors", results.posterior_table(conditions))
    job.write("answer_marginals", results.marginal_table(conditions))
    job.write("answer_people", results.people_table(conditions))
    iterations = job.read("predictions")["iterations"].to_numpy()
    job.write(
        "answer_distributions", distribution_table(experiment, conditions, iterations, proposal_sd)
    )


if __name__ == "__main__":
    run_step(run)
