"""One job's share of a `design` study's simulations."""

import pandas as pd

from biaslab.experiments.design.information import simulate_gains
from biaslab.experiments.simulation.batches import Share
from biaslab.settings.design import DesignStudy
from biaslab.steps.job import Job, run_step
from biaslab.steps.simulators import load_candidates


def run(job: Job) -> None:
    study = job.settings(DesignStudy)
    simulators = load_candidates(study)
    share = Share(int(job.wildcards["part"]), study.jobs, job.progress)
    job.write("gains", simulate_gains(simulators, study, job.seed, share))
    layouts = {name: simulator.layout() for name, simulator in simulators.items()}
    job.write("layout", pd.concat(layouts, names=["candidate"]).reset_index("candidate"))


if __name__ == "__main__":
    run_step(run)
