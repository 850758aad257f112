"""A design study's findings, in sentences."""

import pandas as pd

from biaslab.report import prose
from biaslab.studies.design.settings import MODEL, DesignStudy
from biaslab.studies.job import Job
from biaslab.studies.simulated.wording import (
    assumptions,
    citation_of,
    describe,
    expectations,
    priors,
    unit_of,
)


def question(study: DesignStudy) -> str:
    """What the information is about, as plain text."""
    models = study.simulated_models()
    if study.about == MODEL:
        return f"the model ({', '.join(models[:-1])} or {models[-1]})"
    return f"{study.about} under {models[0]}"


def sections(
    study: DesignStudy, information: pd.DataFrame, pairs: pd.DataFrame, layout: pd.DataFrame
) -> list[prose.Section]:
    about, unit = prose.text(question(study)), unit_of(study)[0]
    method = (
        f"For each candidate we simulated {prose.counted(study.simulation_count, *unit_of(study))} "
        f"from the prior of each model in question, and computed each {unit}'s exact posterior. "
        f"The expected information about {about} is the mean Kullback-Leibler divergence of "
        "posterior from prior. Two candidates count as different if their gap exceeds 1.96 Monte "
        "Carlo standard errors, with no correction for the number of pairs."
    )
    ranking = [_lead(information, about, unit), _table(study, information), *_ties(pairs)]
    ranking += _cautions(study, information, layout)
    plans = [_plan(study, name, layout) for name in information["candidate"]]
    methods = [method, *priors(study, study.simulated_models())]
    return [
        prose.Section("Ranking", ranking, ["information"], methods, [citation_of(study)]),
        prose.Section("What was simulated", [prose.bullets(plans), assumptions(study)]),
    ]


def _cautions(study: DesignStudy, information: pd.DataFrame, layout: pd.DataFrame) -> list[str]:
    """What makes the ranking less than a comparison of like with like."""
    cautions = []
    trials = information["trials"]
    if trials.iloc[0] > trials.min():
        cautions.append(
            f"**The first candidate takes more {'answers' if study.is_anchoring else 'episodes'} "
            "than some others**, and length alone adds information. Only those of equal length "
            "show which is the better design."
        )
    if len({expectations(one) for one in study.procedures().values()}) > 1:
        cautions.append(
            "**The candidates are scored under different priors**, since what a condition expects "
            "narrows that one parameter. A real fit does not narrow it, and a candidate may rank "
            "higher for its prior alone. A `recovery` study with `sample_sizes` fits without it."
        )
    if study.is_anchoring and study.about != MODEL and layout["candidate"].duplicated().any():
        cautions.append("Each condition has a value of its own, and their bits are added up.")
    return cautions


def _plan(study: DesignStudy, name: str, layout: pd.DataFrame) -> str:
    procedure = study.procedures()[name]
    plan = f"{prose.text(name)}: {describe(layout[layout['candidate'] == name], study, procedure)}"
    stated = expectations(procedure)
    return f"{plan}; the prior is narrowed to {stated}." if stated else f"{plan}."


def _lead(information: pd.DataFrame, about: str, unit: str) -> str:
    best, rest = information.iloc[0], information.iloc[1:]
    lead = (
        f"With **{prose.text(best['candidate'])}**, one {unit} is expected to give "
        f"{best['bits']:.3f} ± {best['se']:.3f} bits about {about}, where certainty "
        f"would be {prose.number(best['most_bits'])}."
    )
    if rest.empty:
        return lead
    if tied := [prose.text(name) for name in rest.loc[rest["ties_with_best"], "candidate"]]:
        return (
            f"{lead} It ranks first, but cannot be told apart from {prose.joined(tied)}: take the "
            "cheapest of these, or raise `simulations`."
        )
    return f"{lead} That is more than any other candidate, beyond Monte Carlo error."


def _table(study: DesignStudy, information: pd.DataFrame) -> str:
    costs = {"trials": "Episodes", "responses": "Choices (mean)"}
    costs = {"responses": "Answers"} if study.is_anchoring else costs
    return prose.table(
        ["Rank", "Candidate", "Bits ± standard error", "Out of", *costs.values()],
        (
            [
                str(row["rank"]),
                prose.text(row["candidate"]),
                f"{row['bits']:.3f} ± {row['se']:.3f}",
                *(prose.number(row[column]) for column in ("most_bits", *costs)),
            ]
            for row in information.to_dict("records")
        ),
    )


def _ties(pairs: pd.DataFrame) -> list[str]:
    tied = pairs[~pairs["told_apart"].astype(bool)]
    if tied.empty:
        return ["Every two candidates differ by more than Monte Carlo error."] if len(pairs) else []
    lines = [
        f"{prose.text(first)} from {prose.joined(map(prose.text, rows['second']))}"
        for first, rows in tied.groupby("first", sort=False)
    ]
    return ["These simulations cannot tell:", prose.bullets(lines)]


def write(job: Job) -> None:
    """The summary of a `design` study."""
    labels = ("candidate", "part", "first", "second")
    tables = (job.read(name, labels) for name in ("information", "candidate_pairs", "procedure"))
    found = sections(job.settings(DesignStudy), *tables)
    job.write("summary", prose.page(job.study, found, simulated=True))
