"""What the fit to single answers found, in sentences."""

import pandas as pd

from biaslab.models.anchoring.built_in import PAPER
from biaslab.report import prose
from biaslab.studies.anchoring.answers.likelihood import LAPSE_SCALE
from biaslab.studies.anchoring.answers.results import DECISIVE_ODDS
from biaslab.studies.anchoring.settings import AnchoringSetup, Outliers

_TITLE = "The distribution of answers"
_FIGURES = ("answer_distributions",)
_MAIN = PAPER.name
_FLAGS = {
    "barely_moved": "mostly the prior",
    "at_edge": "at the end of its list",
    "too_coarse": "the list's spacing sets the interval",
}


def section(
    study: AnchoringSetup,
    evidence: pd.DataFrame,
    posteriors: pd.DataFrame,
    marginals: pd.DataFrame,
    comparison: pd.DataFrame,
) -> prose.Section:
    """`comparison` holds the held-out losses on the cells' statistics."""
    if evidence.empty:
        note = (
            "A table of groups has no single answers, so there is no likelihood or evidence. The "
            "figure shows the answers that the fitted chain predicts, without response noise, "
            f"beside each group's {study.summary}."
        )
        return prose.Section(_TITLE, [note], _FIGURES)
    paragraphs = [
        f"{_verdict(evidence)} {_against_cells(evidence, comparison, study.summary)}",
        _evidence_table(evidence),
        *_parameters(posteriors, evidence["model"].iloc[0]),
        " ".join(_caveats(study, evidence, posteriors)),
    ]
    return prose.Section(_TITLE, paragraphs, _FIGURES, _methods(evidence, marginals))


def _verdict(evidence: pd.DataFrame) -> str:
    best, second = evidence.iloc[0], evidence.iloc[1]
    if len(tied := _leaders(evidence)) > 1:
        return (
            f"On single answers, {_names(tied)} **tie**. `{best['model']}` has the highest "
            "evidence, but these data cannot tell them apart."
        )
    return (
        f"On single answers, **`{best['model']}` has the highest evidence**, ahead of "
        f"`{second['model']}` by {prose.number(second['difference'])} in log evidence "
        f"(SE {prose.number(second['difference_se'])})."
    )


def _against_cells(evidence: pd.DataFrame, comparison: pd.DataFrame, statistic: str) -> str:
    if comparison["held_out_loss"].isna().any():
        return "There is no held-out loss to set against this, as that needs several items."
    criterion = f"held-out loss on the cells' {statistic}s"
    by_answers, by_cells = _leaders(evidence), _leaders(comparison)
    if by_answers[0] == by_cells[0]:
        rest = f", though there it ties with {_names(by_cells[1:])}" if by_cells[1:] else ""
        return f"The {criterion} also puts `{by_cells[0]}` first{rest}."
    if shared := [model for model in by_answers if model in by_cells]:
        return (
            f"The criteria rank the models differently: the {criterion} puts `{by_cells[0]}` "
            f"first. Neither rules out {_names(shared)}."
        )
    return (
        f"**The two criteria disagree:** the {criterion} favours {_names(by_cells)}. That loss "
        "looks at the centre of the answers, and the evidence also at their spread and shape."
    )


def _leaders(ranking: pd.DataFrame) -> list[str]:
    """The best model, then those that tie with it."""
    tied = ranking["ties_with_best"].eq(True).to_numpy(copy=True)
    tied[0] = True
    return list(ranking["model"][tied])


def _names(models: list[str]) -> str:
    return prose.joined(f"`{model}`" for model in models)


def _evidence_table(evidence: pd.DataFrame) -> str:
    rows = [
        [
            f"`{row['model']}`",
            f"{row['log_evidence']:,.1f}",
            f"{row['difference']:,.1f} ({row['difference_se']:,.1f})" if position else "",
            ("yes" if row["ties_with_best"] else "no") if position else "",
        ]
        for position, row in enumerate(evidence.to_dict("records"))
    ]
    return prose.table(["Model", "Log evidence", "Behind the best (SE)", "Ties with it"], rows)


def _parameters(posteriors: pd.DataFrame, best: str) -> list[str]:
    rows = []
    for model in dict.fromkeys([_MAIN, best]):
        for condition, part in posteriors[posteriors["model"] == model].groupby("condition"):
            fitted = part.set_index("parameter")
            if (name := fitted.index[0]) != "noise":
                own = fitted.to_dict("index")[name]
                rows.append(
                    [
                        f"`{model}`: `{name}`",
                        prose.text(condition),
                        f"{prose.number(own['estimate'])} ({_span(own['ci_low'], own['ci_high'])})",
                        _span(own["people_low"], own["people_high"]),
                        *(prose.number(fitted["estimate"][other]) for other in ("noise", "lapse")),
                        "; ".join(text for flag, text in _FLAGS.items() if own[flag]),
                    ]
                )
    header = ["Parameter", "Condition", "Median person (95% interval)", "Middle 80% of people"]
    return [prose.table([*header, "Noise (belief SDs)", "Lapse rate", "Warning"], rows)]


def _span(low: float, high: float) -> str:
    return f"{prose.number(low)} to {prose.number(high)}"


def _caveats(study: AnchoringSetup, evidence: pd.DataFrame, posteriors: pd.DataFrame) -> list[str]:
    taken = set(posteriors.loc[posteriors["model"] == _MAIN, "conditional_on"].iloc[0].split("; "))
    fitted = "that fitted the cells best" if len(study.proposals) > 1 else "that was given"
    sentences = [
        "**These results are conditional on the beliefs**, which are taken as known."
        if "beliefs" in taken
        else "The intervals and standard errors allow for the sampling error of the control "
        "answers. The evidence itself is conditional on the beliefs as estimated.",
        "**They are conditional on all people being alike.**"
        if "people alike" in taken
        else "Each model's parameter may vary between people.",
        f"The chains are conditional on the `proposal_sd` {fitted}.",
        "With no `participant` column, each answer counts as a different person's. If people "
        "gave several, the intervals are too narrow."
        if "one answer a person" in taken
        else "`answer_people.csv` has each person's posterior.",
    ]
    if _MAIN not in _leaders(evidence):
        sentences.append("The cost ratio here belongs to a model that another one beats.")
    if study.outliers != Outliers():
        sentences.append(
            "The likelihood does not know that `outliers` cut answers off, which favours models "
            "with short tails."
        )
    return sentences


def _methods(evidence: pd.DataFrame, marginals: pd.DataFrame) -> list[str]:
    lists = [
        f"{name} {_span(values.min(), values.max())} ({prose.counted(values.nunique(), 'value')})"
        for name, values in marginals.groupby("parameter", sort=False)["value"]
    ]
    sentences = [
        "For each condition and model we also computed the likelihood of each answer: the "
        "model's estimate plus normal response noise or, on a lapse, a draw from a Cauchy "
        f"distribution around the belief with a scale of {LAPSE_SCALE:g} belief SDs.",
        "People's values of the model's parameter were normally distributed over the ranks of "
        "its list, with a free median and a spread given as a share of the list.",
        f"Priors were uniform over these lists: {prose.joined(lists)}.",
        f"Models tied unless the Bayes factor reached {DECISIVE_ODDS} and its logarithm reached "
        "two standard errors over participants.",
    ]
    if draws := int(evidence["belief_draws"].iloc[0]):
        sentences.append(
            f"Posteriors were averaged over {prose.counted(draws, 'refit')} with beliefs from "
            "resampled control answers, whose variance was added to that of the Bayes factors. "
            "The refits held the lapse rate at its posterior median."
        )
    return sentences
