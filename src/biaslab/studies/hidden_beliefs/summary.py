"""The findings of a `hidden_beliefs` study, in sentences."""

import pandas as pd

from biaslab.report import prose
from biaslab.report.prose import Section, counted, number, percent
from biaslab.studies.hidden_beliefs.designs import PLAN, scored
from biaslab.studies.hidden_beliefs.joint import EDGES
from biaslab.studies.hidden_beliefs.settings import MISPLACEMENT, HiddenBeliefsStudy, Span
from biaslab.studies.hidden_beliefs.simulation import TRIMMED
from biaslab.studies.job import Job

_HEADER = ["Distance (SDs)", "Lopsidedness", "People per anchor", "Items"]


def sections(
    study: HiddenBeliefsStudy, experiments: pd.DataFrame, designs: pd.DataFrame
) -> list[Section]:
    return [_cost(study, designs), _centres(designs), _stuck(study, scored(experiments))]


def _cost(study: HiddenBeliefsStudy, designs: pd.DataFrame) -> Section:
    rows = [
        [
            *(f"{row[name]:g}" for name in PLAN),
            "{} [{}, {}]".format(*(percent(row[f"coverage{e}"]) for e in ("", "_low", "_high"))),
            "{} [{}, {}]".format(*(number(row[f"width{e}"], 2) for e in ("", "_low", "_high"))),
            ("yes" if row["works"] else "no") + (" (borderline)" if row["borderline"] else ""),
        ]
        for row in designs.to_dict("records")
    ]
    by_distance = [
        f"At a distance of {distance:g}, {part['works'].sum()} of {counted(len(part), 'design')} "
        f"met both criteria. The lowest coverage was {percent(part['coverage'].min())}."
        for distance, part in designs.groupby("distance")
    ]
    return Section(
        "Which designs reveal the cost ratio?",
        [
            "A design works if the 95% interval holds the true cost ratio in at least "
            f"{percent(study.least_coverage)} of experiments, and its width is at most "
            f"{study.widest_interval:g}. Width is the interval's upper end over its lower, as a "
            "geometric mean; the whole prior has a width of "
            f"{number(study.cost_ratios[-1] / study.cost_ratios[0])}. Brackets are 95% Monte Carlo "
            f"intervals over {study.experiments:,} experiments. A borderline verdict could change "
            "within them: raise `experiments` to settle it.",
            prose.bullets(by_distance),
            prose.table([*_HEADER, "Coverage", "Width", "Works"], rows),
        ],
        figures=["designs_without_controls", "costs_without_controls"],
        methods=_methods(study),
        citations=[prose.ANCHORING_PAPER, prose.AGENTS_BOOK],
    )


def _centres(designs: pd.DataFrame) -> Section:
    rows = [
        [
            *(f"{row[name]:g}" for name in PLAN),
            f"{row['centre_error']:.2f}",
            f"{row['midpoint_error']:.2f}",
            "{:z.2f} [{:z.2f}, {:z.2f}]".format(
                *(row[f"advantage{end}"] for end in ("", "_low", "_high"))
            ),
            percent(row["sd_error"]),
        ]
        for row in designs.to_dict("records")
    ]
    findings = [
        f"At a lopsidedness of {lopsidedness:g}, the joint fit was clearly closer in "
        f"{(part['better_centre'] == 'joint').sum()} of {counted(len(part), 'design')}, and the "
        f"midpoint in {(part['better_centre'] == 'midpoint').sum()}."
        for lopsidedness, part in designs.groupby("lopsidedness")
    ]
    return Section(
        "Does the joint fit find the belief better than the midpoint?",
        [
            "Errors are mean absolute errors of the belief's centre, in belief SDs. The midpoint "
            "lies halfway between the two anchored groups. It is right by construction when the "
            "anchors are symmetric, which an experimenter without a control group cannot know. It "
            "gives neither the belief's SD nor the cost.",
            prose.bullets(findings),
            prose.table(
                [*_HEADER, "Joint fit", "Midpoint", "Midpoint minus joint", "Error of the SD"], rows
            ),
        ],
        methods=[
            "We compared the posterior mean of each centre with the midpoint of the two groups' "
            f"means, after trimming {percent(TRIMMED)} from each end of each group."
        ],
    )


def _stuck(study: HiddenBeliefsStudy, experiments: pd.DataFrame) -> Section:
    is_stuck = experiments["stuck"] > 0
    groups = {"All anchors moved": experiments[~is_stuck], "Some did not": experiments[is_stuck]}
    rows = [
        [
            name,
            f"{len(part):,}",
            percent(part["covered"].mean()),
            f"{part['centre_error'].mean():.2f}",
            f"{part['midpoint_error'].mean():.2f}",
        ]
        for name, part in groups.items()
        if len(part)
    ]
    is_true_step = study.true_proposal_sd in (None, study.proposal_sd)
    return Section(
        "What limits the fit",
        [
            "When an anchor is near the belief or time is dear, it is best not to adjust at all. "
            "Such a group repeats its anchor, and does not show on which side the belief lies. The "
            "table pools all designs.",
            prose.table(
                ["Experiments", "Count", "Coverage", "Joint fit's error", "Midpoint's error"], rows
            ),
            "These figures are a best case. The simulated people all share one cost ratio and one "
            "belief per item, and follow the fitted model"
            f"{'' if is_true_step else ' in all but the size of their steps'}.",
        ],
    )


def _methods(study: HiddenBeliefsStudy) -> list[str]:
    return [
        f"We simulated {study.experiments:,} experiments per design, each with a low and a high "
        "anchor per item and no control group.",
        f"Each anchor missed its planned place by up to {MISPLACEMENT} belief SDs.",
        "An answer was the state of a Metropolis-Hastings chain with steps of "
        f"{study.true_proposal_sd or study.proposal_sd:g} SD after the optimal number of "
        "iterations (Lieder, Griffiths & Goodman, 2012), at a cost ratio of "
        f"{_span(study.true_cost_ratio)}, plus normal noise of {_span(study.true_noise)} "
        f"belief SDs; {study.lapse * 100:g}% of answers were lapses.",
        "True values were spread evenly over these ranges on the log scale.",
        "We inferred the cost ratio, the noise and each item's belief jointly (after Evans et al., "
        f"2017), on a grid, from each group's answers counted in {len(EDGES) + 1} bins.",
        f"The fit knew the lapse rate, assumed steps of {study.proposal_sd:g} SD, and had equal "
        f"priors on {len(study.cost_ratios)} cost ratios from {study.cost_ratios[0]:g} to "
        f"{study.cost_ratios[-1]:g} and on {counted(len(study.noises), 'level')} of noise.",
        "The prior of a belief was flat in its log SD and in its centre, which could lie up to "
        f"{study.beyond_anchors:g} of the anchors' gap outside them.",
    ]


def _span(span: Span) -> str:
    if span.first == span.last:
        return f"{span.first:g}"
    return f"{span.first:g} to {span.last:g}"


def write(job: Job) -> None:
    """The summary of a `hidden_beliefs` study."""
    study = job.settings(HiddenBeliefsStudy)
    found = sections(study, job.read("experiments"), job.read("designs"))
    job.write("summary", prose.page(job.study, found, simulated=True))
