"""The tables of a `recovery` study."""

from biaslab.experiments.recovery import scores
from biaslab.experiments.recovery.power import power_table, sample_size_table
from biaslab.experiments.recovery.trials import in_order
from biaslab.settings.recovery import PowerTarget
from biaslab.steps.job import Job, run_step


def run(job: Job) -> None:
    estimates, evidence, decisions = (
        in_order(job.read(name, ["fitted_model", "contrast"]))
        for name in ("estimates", "evidence", "decisions")
    )
    recovered, power = scores.recovered_table(estimates), power_table(decisions)
    job.write("procedure", job.read("layout", ["part"]))
    job.write("recovered", recovered)
    job.write("true_and_recovered", scores.count_table(recovered))
    job.write("recovery", scores.recovery_table(recovered))
    job.write("calibration", scores.calibration_table(estimates))
    job.write("ranks", scores.rank_table(estimates))
    job.write("confusion", scores.confusion_table(evidence))
    job.write("power", power)
    job.write("sample_size", sample_size_table(power, job.settings(PowerTarget).target_power))


if __name__ == "__main__":
    run_step(run)
