"""The summary of an `anchoring` study."""

from biaslab import prose
from biaslab.anchoring.answers import summary as answers
from biaslab.anchoring.summary import checks, costs, data, rivals
from biaslab.settings.anchoring import AnchoringDisplay
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    study, fitted = job.settings(AnchoringDisplay), job.read("costs")
    sample, beliefs = job.read("sample"), job.read("beliefs_used")
    sections = [
        data.section(study, sample, job.read("predictions"), beliefs, job.read("excluded")),
        costs.section(study, fitted, job.read("differences", ["versus"]), sample, beliefs),
        checks.agreement_section(study, job.read("agreement"), job.read("anchoring_index")),
        checks.sensitivity_section(job.read("sensitivity", ["note"])),
        rivals.section(job.read("comparison", ["parameters"])),
        answers.section(
            study,
            job.read("answer_evidence"),
            job.read("answer_posteriors"),
            job.read("answer_marginals"),
            job.read("comparison"),
        ),
    ]
    job.write_text("summary", prose.page(job.study, sections, study.simulated, study.source))


if __name__ == "__main__":
    run_step(run)
