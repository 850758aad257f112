"""The step that says who is biased, and how far the fits behind that can be trusted."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pandas as pd
from scipy.special import logit

from biaslab.arrays import Bools, Floats
from biaslab.inference.frequencies import share_of_people
from biaslab.inference.posterior import log_sum_exp
from biaslab.studies.choices.advice import advice_table
from biaslab.studies.choices.files import fitted_models, read_fit
from biaslab.studies.choices.fit import Fit
from biaslab.studies.choices.settings import Reporting
from biaslab.studies.choices.thresholds import TELLING_FACTOR, VERDICT_FACTOR
from biaslab.studies.job import Job, stacked

COLUMNS = ["participant", "bias", "bayes_factor", "verdict", "reason", "share", "low", "high"]
_DIAGNOSTICS = ["participant", "model", "effective_draws", "evidence_error", "converged"]
_OTHER_RULE = ["cannot_tell", "other_rule"]
_SPLITS = "sampled_split_evidence"


def give_verdicts(job: Job) -> None:
    settings = job.settings(Reporting)
    names = list(settings.models)
    verdicts, diagnostics = [pd.DataFrame(columns=[*COLUMNS, *settings.vary])], []
    checks = job.read("behaviour_checks", ["measure"]) if job.has("behaviour_checks") else None
    for at, variation in enumerate(settings.variations()):
        fits = {name: read_fit(job, names, name, at, likelihoods=False) for name in names}
        misfits: set[str] = set()
        if checks is not None:
            own = _at(checks, variation)
            misfits = set(own["model"][~own["passed"].astype(bool)])
        splits = _at(job.read(_SPLITS, ["bias"]), variation) if job.has(_SPLITS) else None
        # A bias near none can seldom be ruled out by 10, so a group's lack of it needs less.
        # Not so for timing, where the priors alone give such leanings.
        absence = VERDICT_FACTOR if "timing" in settings.task.extras else TELLING_FACTOR
        tables = verdict_tables(fits, misfits, settings.credible_level, splits, absence)
        verdicts += [table.assign(**variation) for table in tables]
        diagnostics += [_diagnostics(name, fit).assign(**variation) for name, fit in fits.items()]
    if job.has("sampled_diagnostics"):
        diagnostics.append(job.read("sampled_diagnostics"))
    flagged = [job.read(name) for name in ("parameters", "population") if job.has(name)]
    job.write("grid_advice", advice_table(fitted_models(job, settings), flagged))
    job.write("verdicts", stacked(verdicts))
    job.write("diagnostics", stacked(diagnostics)[[*_DIAGNOSTICS, *settings.vary]])


def _at(table: pd.DataFrame, variation: Mapping[str, object]) -> pd.DataFrame:
    return table[(table[list(variation)] == pd.Series(variation)).all(axis=1)]


def verdict_tables(
    fits: Mapping[str, Fit],
    misfits: Collection[str],
    level: float,
    splits: pd.DataFrame | None,
    absence: float,
) -> Iterator[pd.DataFrame]:
    """A table for each bias that some model's priors allow.

    The bias is present under each model that allows it, and absent under each that knows of it,
    all equally likely. A side whose models all fail their behaviour check cannot win. Nor
    is anyone biased whom a rule of another kind explains clearly better. A group is unbiased
    only if most of its people's factors against the bias reach `absence`.
    """
    people = next(iter(fits.values())).people
    for bias in dict.fromkeys(str(name) for fit in fits.values() for name in fit.bias_names):
        knowing = {
            name: fit.bias_evidence[:, list(fit.bias_names).index(bias)]
            for name, fit in fits.items()
            if bias in fit.bias_names
        }
        allowing = {name: own[:, 1] for name, own in knowing.items() if not np.isnan(own[0, 1])}
        if not allowing:
            continue
        others = [fit.log_evidence for name, fit in fits.items() if name not in knowing]
        best_other = np.max([np.full(len(people), -np.inf), *others], axis=0)
        with np.errstate(invalid="ignore"):
            against_others = np.max(list(allowing.values()), axis=0) - best_other
        if splits is not None and len(splits):
            for name, split in splits[splits["bias"] == bias].groupby("model"):
                knowing[str(name)] = _shared_or_split(knowing[str(name)], split)
        with np.errstate(invalid="ignore"):
            logs = _mean([knowing[name][:, 1] for name in allowing]) - _mean(
                [own[:, 0] for own in knowing.values()]
            )
        converged = np.all([own[:, 2] > 0 for own in knowing.values()], axis=0)
        can_win = [any(name not in misfits for name in side) for side in (knowing, allowing)]
        table = _decided(logs, converged, can_win).assign(participant=people)
        outdone = (logs > 0) & (against_others < -np.log(TELLING_FACTOR))
        table.loc[outdone & (table["verdict"] == "biased"), ["verdict", "reason"]] = _OTHER_RULE
        if len(people) > 1:
            doubts = np.where(outdone, against_others, logs)
            table = pd.concat([_of_group(logs, doubts, converged, can_win, level, absence), table])
        yield table.assign(bias=bias).reindex(columns=COLUMNS)


def _of_group(
    logs: Floats,
    doubts: Floats,
    converged: Bools,
    can_win: list[bool],
    level: float,
    absence: float,
) -> pd.DataFrame:
    """`doubts` has a lower factor for each person whom a rule of another kind explains better.

    Such a rule is silent on the bias. So they add nothing to the share, and the interval and the
    verdict must hold whether they have it or not.
    """
    outdone = doubts < logs
    share = share_of_people(np.where(converged & ~outdone, logs, np.nan), level)[0]
    (_, low, _, least_majority), (_, _, high, most_majority) = (
        share_of_people(np.where(converged, own, np.nan), level) for own in (doubts, logs)
    )
    odds = logit(np.clip([0.5], least_majority, most_majority))
    # Slight leanings add up to anything if the priors misdescribe these people.
    least = VERDICT_FACTOR if most_majority > 0.5 else absence
    leaning = np.sign(most_majority - 0.5) * np.nan_to_num(logs) >= np.log(least)
    is_telling = (leaning & ~outdone).mean() > 0.5
    group = _decided(odds, np.array([converged.any()]), can_win, is_telling)
    if group["reason"].item() == "weak_data" and outdone.any() and leaning.mean() > 0.5:
        group[["verdict", "reason"]] = _OTHER_RULE
    return group.assign(participant="", share=share, low=min(low, share), high=max(high, share))


def _shared_or_split(shared: Floats, split: pd.DataFrame) -> Floats:
    """A person has one set of values, or as likely one for each level of the covariates.

    Otherwise two steady rates of discounting, say, would pass for one that falls.
    """
    own = split[["absent", "present", "converged"]].to_numpy(float)
    with np.errstate(invalid="ignore"):
        either = np.logaddexp(shared[:, :2], own[:, :2]) - np.log(2)
    return np.column_stack([either, shared[:, 2] * own[:, 2]])


def _mean(log_evidence: list[Floats]) -> Floats:
    return np.asarray(log_sum_exp(np.column_stack(log_evidence)) - np.log(len(log_evidence)))


def _decided(
    logs: Floats, converged: Bools, can_win: list[bool], is_telling: bool = True
) -> pd.DataFrame:
    """`can_win` is for the bias being absent, and for it being present."""
    misfit = ~np.where(logs > 0, can_win[1], can_win[0]) | np.isnan(logs)
    faults = [misfit, ~converged, (np.abs(logs) < np.log(VERDICT_FACTOR)) | (not is_telling)]
    reason = np.select(faults, ["misfit", "unconverged", "weak_data"], "")
    verdict = np.select([reason != "", logs > 0], ["cannot_tell", "biased"], "unbiased")
    with np.errstate(over="ignore"):
        return pd.DataFrame({"bayes_factor": np.exp(logs), "verdict": verdict, "reason": reason})


def _diagnostics(model: str, fit: Fit) -> pd.DataFrame:
    effective, error, converged = fit.diagnostics.T
    return pd.DataFrame(
        dict(zip(_DIAGNOSTICS, (fit.people, model, effective, error, converged > 0), strict=True))
    )
