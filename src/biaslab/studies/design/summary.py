"""The facts that the summary of a `design` study states."""

from biaslab.report.templates import write_summary
from biaslab.studies.design import people
from biaslab.studies.design.settings import CHOSEN, MODEL, DesignStudy
from biaslab.studies.job import Job
from biaslab.studies.simulated.decisions import DECISIVE_ODDS, SURE
from biaslab.studies.simulated.procedure import Procedure
from biaslab.studies.simulated.wording import expectations, shared_facts

_NO_BITS = 1e-6


def write(job: Job) -> None:
    study, labels = job.settings(DesignStudy), ("candidate", "part", "first", "second")
    information, pairs = job.read("information", labels), job.read("candidate_pairs", labels)
    size, procedures = job.read("people", labels), study.procedures()
    write_summary(
        job,
        "design",
        **shared_facts(study, study.simulated_models()),
        is_about_model=study.about == MODEL,
        information=information,
        teaches_nothing=information["bits"].iloc[0] < _NO_BITS,
        pairs=len(pairs),
        ties=pairs[~pairs["told_apart"].astype(bool)],
        layouts=dict(list(job.read("procedure", labels).groupby("candidate"))),
        procedures={CHOSEN: Procedure(), **procedures},
        priors_differ=len({expectations(one) for one in procedures.values()}) > 1,
        size=size.fillna({"people": 0}).astype({"people": int}).to_dict("records")[0],
        power=people.POWER,
        majority=people.MAJORITY,
        correlation=people.CORRELATION,
        groups=people.GROUPS,
        sure=SURE,
        decisive_odds=DECISIVE_ODDS,
    )
