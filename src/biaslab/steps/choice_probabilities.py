"""Exports the probability of every observed choice, and an account of the data."""

from biaslab.choices.account import account_table
from biaslab.choices.results import probability_table
from biaslab.settings.choices import ChoiceExport
from biaslab.steps.choice_files import load_trials, read_fit, stacked
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    settings = job.settings(ChoiceExport)
    names = list(settings.models)
    probabilities, accounts = [], []
    for at, (variation, trials) in enumerate(
        zip(settings.variations(), load_trials(job, settings), strict=True)
    ):
        own = {
            name: read_fit(job, names, name, at, likelihoods=False).probability for name in names
        }
        probabilities.append(probability_table(own, trials).assign(**variation))
        accounts.append(account_table(trials).assign(**variation))
    job.write("choice_probabilities", stacked(probabilities))
    job.write("observations", stacked(accounts))


if __name__ == "__main__":
    run_step(run)
