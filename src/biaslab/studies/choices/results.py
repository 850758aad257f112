"""The result tables that compare and follow fitted models."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from biaslab.arrays import Floats
from biaslab.inference.posterior import model_probabilities
from biaslab.models.hypotheses import Hypotheses
from biaslab.studies.choices.fit import Fit
from biaslab.studies.job import stacked
from biaslab.tasks.common.observed import Trials


def series_table(fits: Mapping[str, Fit], models: Mapping[str, Hypotheses]) -> pd.DataFrame:
    """Posterior means as the choices arrive. A model that fixes a parameter shows its value."""
    free = list(dict.fromkeys(name for model in models.values() for name in model.free))
    shares = model_probabilities(np.column_stack([fit.series[:, -1] for fit in fits.values()]))
    parts = []
    for (name, fit), share in zip(fits.items(), shares.T, strict=True):
        own = dict(zip(map(str, fit.quantities), fit.series.T, strict=True))
        is_possible = np.isfinite(own["log_evidence"])
        known = dict(zip(map(str, fit.implied_names), fit.implied_values, strict=True))
        known |= {key: parameter.values[0] for key, parameter in models[name].parameters.items()}
        fixed = {key: np.where(is_possible, known[key], np.nan) for key in free if key in known}
        columns = fixed | own | {"model_probability": share}
        repeats = len(columns)
        part = {
            "person": np.repeat(np.cumsum(fit.series_step == 0), repeats),
            "participant": np.repeat(fit.series_participant.astype(object), repeats),
            "model": name,
            "step": np.repeat(fit.series_step, repeats),
            "quantity": np.tile(np.array(list(columns), dtype=object), len(share)),
            "value": np.column_stack(list(columns.values())).ravel(),
        }
        parts.append(pd.DataFrame(part))
    table = pd.concat(parts).sort_values("person", kind="stable")
    return table.drop(columns="person").reset_index(drop=True)


def comparison_table(fits: Mapping[str, Fit]) -> pd.DataFrame:
    log_evidence = np.column_stack([fit.log_evidence for fit in fits.values()])
    return _by_person_and_model(
        fits, log_evidence=log_evidence, model_probability=model_probabilities(log_evidence)
    )


def held_out_table(fits: Mapping[str, Fit]) -> pd.DataFrame:
    """The log score per choice, each episode being predicted from the person's others."""
    episodes, choices, total = (
        np.column_stack([fit.by_person(getattr(fit, name)) for fit in fits.values()])
        for name in ("episodes", "choices", "held_out")
    )
    has_score = (episodes > 1) & (choices > 0)
    table = _by_person_and_model(
        fits,
        episodes=episodes,
        choices=choices,
        log_score=np.where(has_score, total / np.maximum(choices, 1), np.nan),
    )
    return table.astype({"episodes": int, "choices": int})


def probability_table(probabilities: Mapping[str, Floats], trials: Trials) -> pd.DataFrame:
    """Every observed action with its probability under each model, model by model."""
    rows = trials.table[["participant", "condition", "episode", "step", "action", "line"]]
    parts = [rows.assign(model=name, probability=own) for name, own in probabilities.items()]
    return pd.concat(parts, ignore_index=True)


def trial_value_table(fits: Mapping[str, Fit], trials: Trials) -> pd.DataFrame:
    """Each entry of each model's memory before every choice, as a posterior mean."""
    rows = trials.table[["participant", "condition", "episode", "step", "line"]]
    parts = [
        rows.assign(model=name, quantity=str(quantity), value=values)
        for name, fit in fits.items()
        for quantity, values in zip(fit.memory_names, fit.memory.T, strict=True)
    ]
    return stacked([rows[:0].assign(model="", quantity="", value=0.0), *parts])


def _by_person_and_model(fits: Mapping[str, Fit], **columns: Floats) -> pd.DataFrame:
    people = next(iter(fits.values())).people
    labels = {"participant": np.repeat(people, len(fits)), "model": list(fits) * len(people)}
    return pd.DataFrame(labels | {name: values.ravel() for name, values in columns.items()})
