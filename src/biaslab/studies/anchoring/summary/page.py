"""The step that writes the summary of an `anchoring` study."""

from biaslab.report import prose
from biaslab.studies.anchoring.answers import summary as answers
from biaslab.studies.anchoring.settings import AnchoringDisplay
from biaslab.studies.anchoring.summary import checks, costs, data, rivals
from biaslab.studies.job import Job


def write(job: Job) -> None:
    """The summary of an `anchoring` study."""
    study, fitted = job.settings(AnchoringDisplay), job.read("costs")
    sample, beliefs = job.read("sample"), job.read("beliefs_used")
    sections = [
        data.section(study, sample, job.read("predictions"), beliefs, job.read("excluded")),
        costs.section(study, fitted, job.read("differences", ["versus"]), sample, beliefs),
        checks.agreement_section(study, job.read("agreement"), job.read("anchoring_index")),
        checks.sensitivity_section(job.read("sensitivity", ["note"])),
        rivals.section(job.read("comparison", ["parameters"]), study.all_models().values()),
        answers.section(
            study,
            job.read("answer_evidence"),
            job.read("answer_posteriors"),
            job.read("answer_marginals"),
            job.read("comparison"),
        ),
    ]
    job.write("summary", prose.page(job.study, sections, study.simulated, study.source))
