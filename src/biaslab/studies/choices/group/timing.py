"""Whether the timing of work tells present bias from a consistent wish to work later."""

import pandas as pd

from biaslab.models.settings import ModelSettings
from biaslab.report.prose import Section, counted, number, text
from biaslab.studies.choices.settings import ChoicesStudy
from biaslab.studies.choices.thresholds import TELLING_FACTOR

_TITLE = "Present bias or impatience"
_ENOUGH_TASKS = 200
"""With fewer, the gap between a model and the data is mostly chance."""


def timing_section(
    study: ChoicesStudy, selection: pd.DataFrame, pairs: pd.DataFrame, behaviour: pd.DataFrame
) -> Section:
    """Sets the most frequent present-biased model against the best consistent one that delays."""
    models = study.whole_models()
    ranked = _ranked(selection, pairs)
    biased = [name for name in ranked if _may_be_present_biased(models[name])]
    if "timing" not in study.task.extras or not biased:
        return Section(_TITLE, [])
    rivals = [name for name in ranked if name not in biased and _may_be_impatient(models[name])]
    if not rivals:
        untested = (
            "**This study does not test present bias against plain impatience.** No model here "
            "puts work off with consistent preferences. Add one with "
            "a positive `wait_cost`, which makes later work cheaper."
        )
        return Section(_TITLE, [untested])
    names = biased[0], rivals[0]
    pair = pairs[pairs["first"].isin(names) & pairs["second"].isin(names)].iloc[0]
    findings = [_evidence(pair), *_mimicry(behaviour, *names)]
    verdict = (
        "**Timing does not tell present bias from plain impatience here.**"
        if any(is_tie for is_tie, _ in findings)
        else "The timing tells these two models apart. That is weaker than telling present bias "
        "from impatience: another grid or another consistent model may close the gap."
    )
    lead = (
        f"The model {text(names[0])} allows present bias, and {text(names[1])} puts work off with "
        "consistent preferences."
    )
    return Section(_TITLE, [" ".join([lead, *(said for _, said in findings)]), verdict])


def _ranked(selection: pd.DataFrame, pairs: pd.DataFrame) -> list[str]:
    """By frequency, or for one person by evidence, since all that lose clearly tie in frequency."""
    if selection["people"].iloc[0] > 1 or pairs.empty:
        return list(selection.sort_values("frequency", ascending=False, kind="stable")["model"])
    wins = list(pairs["first"].where(pairs["log_bayes_factor"] > 0, pairs["second"]))
    return sorted(selection["model"], key=wins.count, reverse=True)


def _values(model: ModelSettings, name: str) -> tuple[float, ...]:
    priors = model.numeric_priors()
    prior = priors[model.leader(name)] if name in priors else None
    return () if prior is None else prior.values or prior.reach


def _may_be_present_biased(model: ModelSettings) -> bool:
    return any(k > 0 for k in _values(model, "discount")) or any(
        beta < 1 for beta in _values(model, "beta")
    )


def _may_be_impatient(model: ModelSettings) -> bool:
    return any(delta < 1 for delta in _values(model, "delta")) or any(
        gain > 0 for gain in _values(model, "wait_cost")
    )


def _evidence(pair: "pd.Series[float]") -> tuple[bool, str]:
    first, second, undecided = (
        int(pair[n]) for n in ("favour_first", "favour_second", "undecided")
    )
    if (people := first + second + undecided) == 1:
        leader = pair["first" if pair["log_bayes_factor"] > 0 else "second"]
        said = (
            f"The log Bayes factor is {number(abs(pair['log_bayes_factor']))} for {text(leader)}."
        )
    else:
        said = (
            f"Of {counted(people, 'participant')}, {first:,} favour {text(pair['first'])} by a "
            f"Bayes factor of {TELLING_FACTOR} or more, {second:,} favour "
            f"{text(pair['second'])}, and {undecided:,} favour neither."
        )
    return undecided >= people / 2, said


def _mimicry(behaviour: pd.DataFrame, biased: str, rival: str) -> list[tuple[bool, str]]:
    done = behaviour[behaviour["measure"] == "worked_by_day"]
    one, other = (done[done["model"] == name].set_index("step") for name in (biased, rival))
    if one.empty or other.empty or one["occasions"].max() < _ENOUGH_TASKS:
        return []
    apart = (one["simulated"] - other["simulated"]).abs().max()
    misses = [(own["simulated"] - own["observed"]).abs().max() for own in (one, other)]
    said = (
        f"In the share of work done by each day, the two differ by at most {apart:.2f}, and miss "
        f"the data by up to {misses[0]:.2f} ({text(biased)}) and {misses[1]:.2f} ({text(rival)})."
    )
    if is_tie := bool(apart < min(misses)):
        said += (
            " They are closer to each other than either is to the data, so the evidence between "
            "them turns on their shared misfit and on the grids."
        )
    return [(is_tie, said)]
