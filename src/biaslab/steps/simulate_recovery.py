"""One job's share of a `recovery` study's simulations."""

from biaslab.experiments.recovery.trials import simulate
from biaslab.experiments.simulation.batches import Share
from biaslab.settings.recovery import RecoverySimulation
from biaslab.steps.job import Job, run_step
from biaslab.steps.simulators import load_simulator


def run(job: Job) -> None:
    settings = job.settings(RecoverySimulation)
    simulator = load_simulator(settings)
    share = Share(int(job.wildcards["part"]), settings.jobs, job.progress)
    for name, table in simulate(simulator, settings, job.seed, share)._asdict().items():
        job.write(name, table)
    job.write("layout", simulator.layout())


if __name__ == "__main__":
    run_step(run)
