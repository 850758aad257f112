"""Simulates a study's choices from the agents that its config names."""

import pandas as pd

from biaslab.choices.simulated import casts, choices_table
from biaslab.errors import InputError
from biaslab.settings.choices import Simulating
from biaslab.settings.simulation import Simulation
from biaslab.steps.choice_files import load_tasks
from biaslab.steps.job import Job, run_step
from biaslab.tables.rows import EVERYONE


def run(job: Job) -> None:
    settings = job.settings(Simulating)
    simulation, tasks = settings.choices, load_tasks(settings, {})
    assert isinstance(simulation, Simulation)
    played = tasks.by_condition or {EVERYONE: tasks.usual}
    if fault := simulation.find_task_fault(list(played.values())):
        raise InputError(": ".join(fault))
    job.write("simulated_choices", choices_table(simulation, played, job.rng, settings.size_limit))
    truth = [cast.true_values() for cast in casts(simulation, job.rng)]
    job.write("simulated_agents", pd.concat(truth))


if __name__ == "__main__":
    run_step(run)
