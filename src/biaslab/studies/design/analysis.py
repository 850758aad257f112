"""The steps that make the tables of a `design` study."""

import pandas as pd

from biaslab.studies.design.information import information_table, pair_table, simulate_gains
from biaslab.studies.design.people import people_table
from biaslab.studies.design.settings import DesignStudy
from biaslab.studies.job import Job
from biaslab.studies.simulated.batches import Share
from biaslab.studies.simulated.loading import load_candidates


def simulate_designs(job: Job) -> None:
    """One job's share of a `design` study's simulations."""
    study = job.settings(DesignStudy)
    simulators = load_candidates(study)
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
