"""The findings of a `choices` study about the group, in sentences."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from biaslab.report.prose import Section, bullets, counted, joined, number, percent, table, text
from biaslab.studies.choices.group.samples import POOLED
from biaslab.studies.choices.group.timing import timing_section
from biaslab.studies.choices.settings import ChoicesStudy
from biaslab.studies.choices.summary import without_noise
from biaslab.studies.choices.thresholds import SURE, TELLING_FACTOR
from biaslab.studies.choices.variations import last_rows

TABLES = (
    *("group_models", "model_pairs", "population", "condition_differences"),
    *("behaviour", "not_simulated"),
)
_MOST_ROWS = 40
_CAUTIONS = {
    "undetermined": "undetermined",
    "at_edge": "at an edge of its grid",
    "too_coarse": "grid too coarse",
}
_CITATIONS = (
    "Stephan, K. E., Penny, W. D., Daunizeau, J., Moran, R. J., & Friston, K. J. (2009). Bayesian "
    "model selection for group studies. NeuroImage, 46, 1004-1017.",
    "Rigoux, L., Stephan, K. E., Friston, K. J., & Daunizeau, J. (2014). Bayesian model selection "
    "for group studies - revisited. NeuroImage, 84, 971-985.",
)
Tables = Mapping[str, pd.DataFrame]


def group_sections(study: ChoicesStudy, results: Tables) -> list[Section]:
    """With `vary` they describe the last variation, as the rest of the summary does."""
    last = {name: last_rows(study, rows) for name, rows in results.items()}
    models, pairs, means, behaviour = (
        last[name][last[name]["condition"] == POOLED]
        for name in ("group_models", "model_pairs", "population", "behaviour")
    )
    level = f"{study.credible_level * 100:g}%"
    return [
        timing_section(study, models, pairs, behaviour),
        selection_section(models, pairs, level),
        population_section(means, level),
        difference_section(last["condition_differences"], last["population"], level),
        behaviour_section(behaviour, last["not_simulated"], study.simulated_episodes),
    ]


def left_out_section(comparison: pd.DataFrame) -> Section:
    hint = "This study has `group: false`. Set it to `true` for results about the group."
    return Section("The group", [hint] if comparison["participant"].nunique() > 1 else [])


def selection_section(models: pd.DataFrame, pairs: pd.DataFrame, level: str) -> Section:
    title, people = "Models in the group", int(models["people"].iloc[0])
    if people < 2:
        alone = (
            "It takes two participants to say anything about a group. Choices with no "
            "`participant` column count as one person's. If many people made them, the estimates "
            "describe one agent who stands for all, their intervals ignore how people differ and "
            "are too narrow, and no share of people can be assigned to a model."
        )
        return Section(title, [alone])
    if len(models) < 2:
        return Section(title, [])
    rows = [
        [
            text(row["model"]),
            _with_interval(row["frequency"], row["low"], row["high"], ".2f"),
            _chance(row["protected_exceedance"]),
            _chance(row["sampled_exceedance"]),
        ]
        for _, row in models.iterrows()
    ]
    header = ["Model", f"Share ({level} interval)", "Protected exceedance", "Sampled exceedance"]
    risk = (
        "The probability that all the models are equally common (the omnibus risk) is "
        f"{percent(np.clip(models['omnibus_risk'].iloc[0], 0.001, 0.999))}."
    )
    method = (
        "We compared models across people by variational random-effects selection with a flat "
        "prior on their frequencies (Stephan et al., 2009), with protected exceedance "
        "probabilities (Rigoux et al., 2014). Intervals for the frequencies came from Markov chain "
        "Monte Carlo on the exact posterior."
    )
    paragraphs = [f"{_verdict(models, people)} {risk}", table(header, rows), *_ties(pairs)]
    return Section(title, paragraphs, ["group_models"], [method], _CITATIONS)


def _chance(probability: float) -> str:
    """No rounding to certainty, which neither an approximation nor a sample can show."""
    if probability < 0.001:
        return "under 0.001"
    return "over 0.999" if probability > 0.999 else f"{probability:.3f}"


def _verdict(models: pd.DataFrame, people: int) -> str:
    best = models.sort_values("frequency").iloc[-1]
    among = f"among these {counted(people, 'participant')}"
    protected, sampled = (best[f"{kind}_exceedance"] > SURE for kind in ("protected", "sampled"))
    if protected and sampled:
        return f"**{text(best['model'])} is the most common model** {among}."
    verdict = f"**No model is clearly the most common** {among}."
    if protected:
        verdict += (
            f" Protected exceedance favours {text(best['model'])}, but that approximation is too "
            "sure where models mimic each other, and sampling does not confirm it."
        )
    return verdict


def _ties(pairs: pd.DataFrame) -> list[str]:
    tied = pairs[pairs["undecided"] > pairs["favour_first"] + pairs["favour_second"]]
    names = "; ".join(
        f"{text(a)} and {text(b)}" for a, b in zip(tied["first"], tied["second"], strict=True)
    )
    sentence = (
        "For most people the choices cannot tell these models apart (a Bayes factor under "
        f"{TELLING_FACTOR}): {names}."
    )
    return [sentence] if names else []


def population_section(means: pd.DataFrame, level: str) -> Section:
    if means.empty:
        return Section("Population", [])
    rows = [
        [
            text(row["model"]),
            text(row["parameter"]),
            number(without_noise(row["prior_mean"], row["low"], row["high"])),
            _with_interval(row["mean"], row["low"], row["high"]),
            joined(phrase for flag, phrase in _CAUTIONS.items() if row[flag]),
        ]
        for _, row in means.iterrows()
    ]
    header = ["Model", "Parameter", "Prior mean", f"Population mean ({level} interval)", "Caution"]
    reading = (
        "Each row assumes that everyone follows that model. Where the grid is too short or too "
        "coarse, it sets the interval: change it. `shrunk.csv` has each person's "
        "estimates with the population as their prior. They are closer to the truth on average, "
        "but too alike to feed into a t-test."
    )
    method = (
        "For each model we learned a smooth population distribution over its grid by penalised "
        "marginal likelihood. Intervals for its means used the larger of the Laplace and sandwich "
        "variances and a t quantile."
    )
    return Section("Population", [table(header, rows), reading], ["population"], [method])


def difference_section(differences: pd.DataFrame, means: pd.DataFrame, level: str) -> Section:
    title = "Differences between conditions"
    if differences.empty:
        return Section(title, [])
    clear = differences[(differences["low"] > 0) | (differences["high"] < 0)]
    shown = differences if len(differences) <= _MOST_ROWS else clear.head(_MOST_ROWS)
    doubtful = means[means[list(_CAUTIONS)].any(axis=1)]
    flagged = set(zip(doubtful["model"], doubtful["parameter"], doubtful["condition"], strict=True))
    rows = [
        [
            text(row["model"]),
            text(row["parameter"]),
            f"{text(row['first'])} − {text(row['second'])}",
            _with_interval(row["difference"], row["low"], row["high"]),
            f"{row['people_in_both']:,}",
            "a mean is flagged in `population.csv`"
            * any((row["model"], row["parameter"], row[s]) in flagged for s in ("first", "second")),
        ]
        for _, row in shown.iterrows()
    ]
    lead = (
        f"Of {counted(len(differences), 'difference')} between population means, the {level} "
        f"interval excludes zero for {len(clear):,}. Intervals are not corrected for the number of "
        "comparisons. An interval that includes zero does not show that the conditions are alike, "
        "and under a model that fits badly a parameter can shift to absorb the misfit."
    )
    if len(shown) < len(differences):
        lead += f" The table has {len(shown):,} that do, and `condition_differences.csv` has all."
    header = ["Model", "Parameter", "Conditions", "Difference", "People in both", "Caution"]
    method = (
        "We fitted a population to each condition and compared their means, allowing for the "
        "covariance of people who were in both."
    )
    return Section(title, [lead, table(header, rows) if rows else ""], methods=[method])


def behaviour_section(behaviour: pd.DataFrame, skipped: pd.DataFrame, episodes: int) -> Section:
    title = "Simulated and real behaviour"
    reasons = bullets(
        f"{text(model)} was not simulated: {text(reason.replace('`', ''))}"
        for model, reason in zip(skipped["model"], skipped["reason"], strict=True)
    )
    points = behaviour.dropna(subset="simulated")
    if points.empty:
        return Section(title, [reasons] if reasons else [])
    rows = []
    for model, own in points.groupby("model", sort=False):
        gap = (own["simulated"] - own["observed"]).abs()
        outside = (~own["simulated"].between(own["low"], own["high"])).sum()
        rows.append(
            [text(model), f"{gap.mean():.3f}", f"{gap.max():.3f}", f"{outside:,} of {len(own):,}"]
        )
    lead = (
        "A model can win a comparison and still behave unlike people. The gaps are between the "
        "simulated and the observed shares, over all conditions together. The same choices set the "
        "posteriors, so a good match is a lenient test."
    )
    header = ["Model", "Mean gap", "Largest gap", "Points outside the observed interval"]
    who = "Each model that could be simulated" if len(skipped) else "Each model"
    method = (
        f"{who} played {counted(episodes, 'episode')} with parameters drawn from the "
        "participants' posteriors, in worlds drawn from the task's prior."
    )
    return Section(title, [lead, table(header, rows), reasons], ["behaviour"], [method])


def _with_interval(value: float, low: float, high: float, form: str | None = None) -> str:
    shown = [format(each, form) if form else number(each) for each in (value, low, high)]
    return "{} ({} to {})".format(*shown)
