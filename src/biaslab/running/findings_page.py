"""The step that makes a study's page."""

from pathlib import Path

from biaslab.report.page import study_page
from biaslab.report.prose import text
from biaslab.running.ledger import is_ours
from biaslab.running.record import Record
from biaslab.studies.job import Job


def write(job: Job) -> None:
    files = {name: paths[0] for name, paths in job.inputs.items() if isinstance(paths[0], Path)}
    tables = [path for path in files.values() if path.suffix == ".csv"]
    record = dict(job.settings(Record))
    summary = job.read_text("summary")
    if edited := [text(path.name) for path in tables if not is_ours(path)]:
        warning = f"**Edited by hand: {', '.join(edited)}.** This page shows them as they now are."
        summary = summary.replace("\n## Answer\n", f"\n## Answer\n\n{warning}\n", 1)
    page = study_page(job.study, summary, files, record, tables)
    job.write("report", page)
    job.write("findings", page)
