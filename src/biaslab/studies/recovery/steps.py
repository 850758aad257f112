"""The steps of a `recovery` study."""

from biaslab.studies.recovery.settings import PowerTarget, RecoverySimulation, RecoveryStudy
from biaslab.studies.step import Step, each_job, summary_step

_SIMULATED = ("estimates", "evidence", "decisions", "layout")

STUDY = RecoveryStudy
STEPS = [
    Step(
        "simulate_recovery",
        ".analysis:simulate_recovery",
        RecoverySimulation,
        files={name: f"simulated/{name}.{{part}}.csv" for name in _SIMULATED},
        parts=each_job,
        seeded=True,
        mem_mb=4000,
        minutes=120,
    ),
    Step(
        "score_recovery",
        ".analysis:score_recovery",
        PowerTarget,
        reads=_SIMULATED,
        tables=[
            *("procedure", "recovery", "calibration", "confusion", "power", "sample_size"),
            *("recovered", "true_and_recovered", "ranks"),
        ],
        mem_mb=4000,
    ),
    Step(
        "recovery_figures",
        ".figures:draw",
        lambda study, wildcards: study.display(),
        reads=["true_and_recovered", "recovery", "ranks", "confusion", "power"],
        figures=["parameter_recovery", "rank_calibration", "confusion", "power"],
    ),
    summary_step("recovery_summary", RecoveryStudy),
]
