"""Scores one model on one share of a study's people."""

from functools import partial

from biaslab.choices.fit import fit_model
from biaslab.choices.hypotheses import Hypotheses
from biaslab.errors import InputError
from biaslab.settings.choices import ModelFit
from biaslab.steps.choice_files import load_trials, write_fits
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    settings = job.settings(ModelFit)
    hypotheses, part = Hypotheses(settings.model), int(job.wildcards["part"])
    share = f" (job {part} of {settings.jobs})" if settings.jobs > 1 else ""
    progress = partial(job.progress, f"hypotheses of {settings.name!r}{share}")
    fits = []
    for trials in load_trials(job, settings):
        rows = trials.share(part - 1, settings.jobs)
        if rows.start == rows.stop:
            break
        try:
            fits.append(fit_model(hypotheses, trials, settings, rows, progress))
        except InputError as error:
            raise InputError(f"model {settings.name!r}: {error}") from None
    write_fits(fits, job.output("fit"))


if __name__ == "__main__":
    run_step(run)
