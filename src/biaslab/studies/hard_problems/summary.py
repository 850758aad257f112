"""The findings of a `hard_problems` study, in sentences."""

import numpy as np
import pandas as pd

from biaslab.report import prose
from biaslab.report.prose import Section, counted, number
from biaslab.studies.hard_problems.optimum import SAME_BIAS
from biaslab.studies.hard_problems.settings import (
    BATCHES,
    LOSS_NAMES,
    SHAPE_NAMES,
    HardProblemsStudy,
)
from biaslab.studies.job import Job

_SCALING_PAPER = (
    "Roberts, G. O., Gelman, A., & Gilks, W. R. (1997). Weak convergence and optimal scaling of "
    "random walk Metropolis algorithms. Annals of Applied Probability, 7(1), 110-120."
)
_VERDICTS = ("more", "same", "less", "unclear")
_STAKES = {
    "fixed": "With **fixed stakes** the loss is the mean over the dimensions, so a large problem "
    "matters as much as a small one.",
    "summed": "With **summed stakes** the losses of the dimensions add up, while an iteration "
    "costs the same.",
}
_STEP_RULES = {
    "fixed": " in every problem",
    "shrinking": ", divided by the root of the number of dimensions",
    "tuned": ", divided by the root of the number of dimensions times the belief's Fisher "
    "information (after Roberts, Gelman & Gilks, 1997)",
}


def sections(
    study: HardProblemsStudy, stops: pd.DataFrame, verdicts: pd.DataFrame
) -> list[Section]:
    shown = stops[np.isclose(stops["cost_ratio"], study.shown_cost_ratio, rtol=1e-12, atol=0)]
    return [
        _conjecture(study, verdicts),
        _dimensions(study, shown),
        _shapes(study, shown),
        _trust(study, stops),
    ]


def _conjecture(study: HardProblemsStudy, verdicts: pd.DataFrame) -> Section:
    by_shape = verdicts["harder_by"] == "shape"
    groups = {
        "More dimensions, fixed stakes": verdicts[~by_shape & (verdicts["stakes"] == "fixed")],
        "More dimensions, summed stakes": verdicts[~by_shape & (verdicts["stakes"] == "summed")],
        "A belief that is not normal": verdicts[by_shape],
    }
    rows = [
        [title, name, *(str((part["verdict"] == verdict).sum()) for verdict in _VERDICTS)]
        for title, group in groups.items()
        for loss, name in LOSS_NAMES.items()
        if len(part := group[group["loss"] == loss])
    ]
    header = ["Harder by", "Loss", "More bias", "The same", "Less bias", "Unclear"]
    paragraphs = [
        "The conjecture is that a harder problem makes it rational to leave more bias. Each "
        "problem is compared with its easy counterpart at every cost ratio: more dimensions with "
        "one, and in one dimension each shape with the normal. The table counts the comparisons. "
        f"Biases within {SAME_BIAS} belief SDs are the same, as when both problems are best "
        "answered with the anchor. A comparison is unclear if its error band allows two verdicts. "
        "Comparisons share chains, so they are not independent.",
        " ".join(_STAKES.values()),
        prose.table(header, rows),
        _counterexample(verdicts),
    ]
    return Section(
        "Does the tolerated bias grow with difficulty?",
        paragraphs if rows else ["This study has no harder problem to compare with the baseline."],
        methods=[
            "We modelled adjustment as a Metropolis-Hastings chain (Lieder, Griffiths & Goodman, "
            f"2012) on {prose.joined(map(str, study.dimensions))} independent quantities.",
            "Each had a belief with mean 0 and SD 1, of the same shape "
            f"({'; '.join(SHAPE_NAMES[shape] for shape in study.shapes)}), and an anchor "
            f"{study.distance:g} SDs above the mean.",
            f"An iteration proposed a normal step in all of them at once, with SD "
            f"{study.proposal_sd:g}{_STEP_RULES[study.step_rule]}.",
            "The loss was the absolute error, the squared error, or the chance of missing by more "
            f"than {study.tolerance:g} SD, averaged or summed over the quantities.",
        ],
        citations=[prose.ANCHORING_PAPER, *[_SCALING_PAPER] * (study.step_rule == "tuned")],
    )


def _counterexample(verdicts: pd.DataFrame) -> str:
    against = verdicts[verdicts["verdict"] == "less"]
    if against.empty:
        return "No harder problem clearly left less bias."
    worst = against.iloc[int((against["bias"] - against["easy_bias"]).argmin())]
    return (
        f"In {counted(len(against), 'comparison')} the harder problem left less bias. The largest "
        f"such gap is {worst['bias']:.2f} against {worst['easy_bias']:.2f} SDs "
        f"({SHAPE_NAMES[worst['shape']]}, {counted(int(worst['dimensions']), 'dimension')}, "
        f"{LOSS_NAMES[worst['loss']]} loss, {worst['stakes']} stakes, cost ratio "
        f"{number(worst['cost_ratio'])})."
    )


def _dimensions(study: HardProblemsStudy, shown: pd.DataFrame) -> Section:
    most = max(study.dimensions)
    normal = shown[shown["shape"] == "normal"]
    rows = [
        [stakes, name, *_stops(normal[(normal["stakes"] == stakes) & (normal["loss"] == loss)])]
        for stakes in _STAKES
        for loss, name in LOSS_NAMES.items()
    ]
    largest = shown[shown["dimensions"] == most]
    findings = [
        f"In {counted(most, 'dimension')} with {stakes} stakes, the bias at the optimum is "
        f"{part['bias'].min():.2f} to {part['bias'].max():.2f} SDs over the shapes and losses. "
        f"Answering with the anchor is best in {(part['iterations'] == 0).sum()} of these "
        f"{len(part)} cases."
        for stakes, part in largest.groupby("stakes")
    ]
    return Section(
        "More dimensions",
        [
            f"The table is for a normal belief and a cost ratio of {study.shown_cost_ratio:g}. It "
            "gives the bias at the optimum in belief SDs, its 95% band, and the best number of "
            f"iterations. The bias starts at {study.distance:g}.",
            prose.table(["Stakes", "Loss", *(f"{d}-D" for d in study.dimensions)], rows),
            prose.bullets(findings),
        ],
        figures=["bias_by_dimension", "decay_by_dimension"],
    )


def _shapes(study: HardProblemsStudy, shown: pd.DataFrame) -> Section:
    single = shown[(shown["dimensions"] == 1) & (shown["stakes"] == "fixed")]
    rows = [[SHAPE_NAMES[s], *_stops(single[single["shape"] == s])] for s in study.shapes]
    return Section(
        "Other shapes of belief",
        [
            f"The same in one dimension, at a cost ratio of {study.shown_cost_ratio:g}. These "
            "values involve no sampling. Each loss has its own unit, so compare within a column. "
            "Which shape leaves more bias depends on `step_rule` and `distance`.",
            prose.table(["Belief", *(f"{n.capitalize()} loss" for n in LOSS_NAMES.values())], rows),
        ],
        figures=["bias_by_shape"],
    )


def _trust(study: HardProblemsStudy, stops: pd.DataFrame) -> Section:
    later = stops["later_optimum"].value_counts()
    text = (
        f"Of {len(stops):,} optima, {later.get('impossible', 0):,} cannot be beaten by a later "
        f"iteration than those run. Another {later.get('unlikely', 0):,} could be only if the loss "
        "later fell below its long-run value."
    )
    if "possible" in later:
        text += (
            f" **For {later['possible']:,} the chains may have been too short** (marked † here and "
            "hollow in the figures). Their bands reach down to no bias. Raise `horizon` and "
            "`samples` to settle them."
        )
    sampled = [
        f"In more, we sampled at least {study.samples:,} coordinates per problem, in {BATCHES} "
        "batches of chains, and scored each batch at the iteration that was best for the others.",
        "The band of an optimum spans every iteration that was not clearly worse than the best.",
    ]
    return Section(
        "Were the chains long enough?",
        [text],
        methods=[
            f"Chains ran for {study.horizon} iterations per dimension, and for at least "
            f"{study.iterations(1)}.",
            "In one dimension the distribution of the estimate was computed on a grid.",
            *(sampled if max(study.dimensions) > 1 else []),
        ],
    )


def _stops(rows: pd.DataFrame) -> list[str]:
    cells = []
    for row in rows.to_dict("records"):
        band = (
            f" [{row['bias_low']:z.2f}, {row['bias_high']:z.2f}]" if row["dimensions"] > 1 else ""
        )
        mark = "†" if row["later_optimum"] == "possible" else ""
        cells.append(f"{row['bias']:z.2f}{band} after {row['iterations']:,}{mark}")
    return cells


def write(job: Job) -> None:
    """The summary of a `hard_problems` study."""
    study = job.settings(HardProblemsStudy)
    found = sections(study, job.read("optimal_stops"), job.read("verdicts"))
    job.write("summary", prose.page(job.study, found))
