"""One model's posterior draws, with equal weights, for ArviZ."""

import numpy as np

from biaslab.arrays import Floats
from biaslab.errors import InputError, suggest
from biaslab.studies.choices.files import fitted_models, read_fit
from biaslab.studies.choices.settings import ChoicesStudy
from biaslab.studies.job import Job

_DRAWS = 2000


def posterior_draws(job: Job, model: str) -> tuple[dict[str, Floats], list[str]]:
    """Each person's own parameters (draws, people) and the population's (draws,), and the people.

    With `vary`, they are for its last value.
    """
    study = job.settings(ChoicesStudy)
    if model not in study.models:
        raise InputError(f"the study has no model {model!r}. {suggest(model, study.models)}")
    hypotheses, rng = fitted_models(job, study)[model], job.rng()
    fit = read_fit(job, list(study.models), model, len(study.variations()) - 1)
    own = fit.posteriors(hypotheses)
    draws: dict[str, Floats] = {
        name: np.full((_DRAWS, len(own)), np.nan) for name in hypotheses.free
    }
    for person in np.flatnonzero(np.isfinite(own.log_evidence)).tolist():
        points = hypotheses.at(*own.drawn(person, _DRAWS, rng))
        for name, values in draws.items():
            values[:, person] = points.column(name)
    if job.has("sampled_draws"):
        table = job.read("sampled_draws").query("model == @model").tail(_DRAWS)
        table = table.drop(columns=["model", *study.vary]).dropna(axis="columns", how="all")
        draws |= {str(name): table[name].to_numpy(float) for name in table}
    return draws, list(map(str, fit.people))
