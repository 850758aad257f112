"""The figures of a `recovery` study."""

from biaslab.plots import recovery
from biaslab.settings.recovery import RecoveryDisplay
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    shown = job.settings(RecoveryDisplay)
    counts, scores = job.read("true_and_recovered"), job.read("recovery")
    job.save("parameter_recovery", recovery.parameter_recovery(counts, scores, shown.is_anchoring))
    job.save("rank_calibration", recovery.rank_calibration(job.read("ranks")))
    job.save("confusion", recovery.confusion(job.read("confusion", ["fitted_model"])))
    power = job.read("power", ["contrast"])
    job.save("power", recovery.power(power, shown.target_power, shown.is_anchoring))


if __name__ == "__main__":
    run_step(run)
