"""The step that makes a study's page."""

from pathlib import Path

from biaslab.report.page import study_page
from biaslab.running.record import Record
from biaslab.studies.job import Job


def write(job: Job) -> None:
    files = {name: paths[0] for name, paths in job.inputs.items() if isinstance(paths[0], Path)}
    tables = [path for path in files.values() if path.suffix == ".csv"]
    record = dict(job.settings(Record))
    page = study_page(job.study, job.read_text("summary"), files, record, tables)
    job.write("report", page)
    job.write("findings", page)
