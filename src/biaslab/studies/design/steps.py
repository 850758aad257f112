"""The steps of a `design` study."""

from biaslab.studies.design.settings import DesignStudy
from biaslab.studies.step import Step, each_job, summary_step

_SIMULATED = ("gains", "layout")

STUDY = DesignStudy
STEPS = [
    Step(
        "find_questions",
        ".analysis:find_questions",
        DesignStudy,
        tables=["questions"],
        when=lambda study: study.choose,
        seeded=True,
    ),
    Step(
        "simulate_designs",
        ".analysis:simulate_designs",
        DesignStudy,
        reads=["questions"],
        files={name: f"simulated/{name}.{{part}}.csv" for name in _SIMULATED},
        parts=each_job,
        seeded=True,
        mem_mb=4000,
        minutes=120,
    ),
    Step(
        "rank_designs",
        ".analysis:rank_designs",
        DesignStudy,
        reads=_SIMULATED,
        tables=["information", "candidate_pairs", "procedure", "people"],
        seeded=True,
        mem_mb=2000,
    ),
    Step(
        "design_figure",
        ".figures:draw",
        lambda study, wildcards: study.display(),
        reads=["information"],
        figures=["information"],
    ),
    summary_step("design_summary", DesignStudy),
]
