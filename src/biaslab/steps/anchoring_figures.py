"""The figures of an `anchoring` study."""

from biaslab.plots import anchoring, answers, costs
from biaslab.plots.style import mark_simulated
from biaslab.settings.anchoring import AnchoringDisplay
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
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


if __name__ == "__main__":
    run_step(run)
