"""The steps that draw an `anchoring` study."""

from biaslab.report.style import mark_simulated
from biaslab.studies.anchoring.figures import answers, costs
from biaslab.studies.anchoring.figures import fits as anchoring
from biaslab.studies.anchoring.figures.costs import proposal_tradeoff
from biaslab.studies.anchoring.settings import AnchoringDisplay
from biaslab.studies.job import Job


def anchoring_figures(job: Job) -> None:
    """The figures of an `anchoring` study."""
    study, fitted = job.settings(AnchoringDisplay), job.read("costs")
    predictions, agreement = job.read("predictions"), job.read("agreement")
    figures = {
        "adjustment": anchoring.adjustment(predictions, agreement, study.scale),
        "loss_by_cost": costs.loss_by_cost(job.read("losses"), fitted),
        "cost_ratios": costs.cost_ratios(fitted, job.read("sensitivity")),
        "model_comparison": anchoring.model_comparison(job.read("comparison")),
        "answer_distributions": answers.answer_distributions(
            job.read("answer_distributions"),
            list(job.read("answer_evidence")["model"]),
            study.scale == "log",
            study.summary,
        ),
    }
    for name, figure in figures.items():
        job.save(name, mark_simulated(figure, study.simulated))


def proposal_figure(job: Job) -> None:
    """The figure of how the proposal SD trades off against the cost ratio."""
    figure = proposal_tradeoff(job.read("proposals"), job.read("costs"))
    job.save("proposal_tradeoff", mark_simulated(figure, job.settings(AnchoringDisplay).simulated))
