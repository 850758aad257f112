"""The steps that make the tables of a `recovery` study."""

from biaslab.studies.job import Job
from biaslab.studies.recovery import scores
from biaslab.studies.recovery.power import power_table, sample_size_table
from biaslab.studies.recovery.settings import PowerTarget, RecoverySimulation
from biaslab.studies.recovery.trials import in_order, simulate
from biaslab.studies.simulated.batches import Share
from biaslab.studies.simulated.loading import load_simulator


def simulate_recovery(job: Job) -> None:
    """One job's share of a `recovery` study's simulations."""
    settings = job.settings(RecoverySimulation)
    simulator = load_simulator(settings)
    share = Share(int(job.wildcards["part"]), settings.jobs, job.progress)
    for name, table in simulate(simulator, settings, job.seed, share)._asdict().items():
        job.write(name, table)
    job.write("layout", simulator.layout())


def score_recovery(job: Job) -> None:
    """The tables of a `recovery` study."""
    estimates, evidence, decisions = (
        in_order(job.read(name, ["fitted_model", "contrast"]))
        for name in ("estimates", "evidence", "decisions")
    )
    recovered, power = scores.recovered_table(estimates), power_table(decisions)
    job.write("procedure", job.read("layout", ["part"], parts=1))
    job.write("recovered", recovered)
    job.write("true_and_recovered", scores.count_table(recovered))
    job.write("recovery", scores.recovery_table(recovered))
    job.write("calibration", scores.calibration_table(estimates))
    job.write("ranks", scores.rank_table(estimates))
    job.write("confusion", scores.confusion_table(evidence))
    job.write("power", power)
    job.write("sample_size", sample_size_table(power, job.settings(PowerTarget).target_power))
