"""The cost ratio of each condition, with its interval and its checks."""

from biaslab.anchoring.diagnostics import agreement_table, belief_table, sample_table
from biaslab.anchoring.fit import Fit
from biaslab.anchoring.scales import floats
from biaslab.anchoring.scores import anchoring_index
from biaslab.anchoring.sensitivity import sensitivity_table
from biaslab.settings.anchoring import AnchoringFit
from biaslab.steps.anchoring_data import load_experiment
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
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
        "excluded": experiment.excluded,
    }
    for name, table in tables.items():
        job.write(name, table)


if __name__ == "__main__":
    run_step(run)
