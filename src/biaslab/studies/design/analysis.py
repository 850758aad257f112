"""The steps that make the tables of a `design` study."""

from functools import partial

import pandas as pd

from biaslab.studies.choices.simulation import some_trials
from biaslab.studies.design.choosing import choose_questions
from biaslab.studies.design.information import information_table, pair_table, simulate_gains
from biaslab.studies.design.people import people_table
from biaslab.studies.design.settings import DesignStudy
from biaslab.studies.job import Job
from biaslab.studies.simulated.batches import Share
from biaslab.studies.simulated.loading import load_candidates, models_in_units
from biaslab.studies.simulated.subjects import ChoicesSubject


def find_questions(job: Job) -> None:
    """The best `choose` questions, of those that the task can ask."""
    settings = job.settings(DesignStudy)
    study = settings.study
    assert isinstance(study, ChoicesSubject) and settings.choose
    task = (settings.task or study.task).build()
    models = models_in_units(study, settings, settings.simulated_models())
    pool = some_trials(task).table[list(task.columns)]
    progress = partial(job.progress, "choosing questions")
    found = choose_questions(
        models, task, pool, settings.about, settings.choose, job.rng(), progress
    )
    job.write("questions", found)


def simulate_designs(job: Job) -> None:
    """One job's share of a `design` study's simulations."""
    study = job.settings(DesignStudy)
    simulators = load_candidates(study, job.read("questions") if study.choose else None)
    share = Share(int(job.wildcards["part"]), study.jobs, job.progress)
    job.write("gains", simulate_gains(simulators, study, job.seed, share))
    layouts = {name: simulator.layout() for name, simulator in simulators.items()}
    job.write("layout", pd.concat(layouts, names=["candidate"]).reset_index("candidate"))


def rank_designs(job: Job) -> None:
    """The tables of a `design` study."""
    layout = job.read("layout", ["candidate", "part"], parts=1)
    gains = job.read("gains", ["candidate"]).sort_values("batch", kind="stable")
    information = information_table(gains, layout)
    best = information["candidate"].iloc[0]
    rows, planned = gains[gains["candidate"] == best], layout[layout["candidate"] == best]["people"]
    job.write("people", people_table(job.settings(DesignStudy), rows, planned.sum(), job.rng()))
    job.write("procedure", layout)
    job.write("information", information)
    job.write("candidate_pairs", pair_table(information))
