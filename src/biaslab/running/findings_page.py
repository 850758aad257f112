"""A study's findings, settings and versions as one HTML page, for the report."""

import re
from html import escape

import yaml
from markdown_it import MarkdownIt

from biaslab.running.record import Record
from biaslab.studies.job import Job

_STYLE = """
body {font: 15px/1.5 sans-serif; max-width: 60em; margin: 1.5em}
table {border-collapse: collapse}
th, td {border-bottom: 1px solid #ccc; padding: 0.1em 0.6em; text-align: left}
pre {white-space: pre-wrap}
"""


def write(job: Job) -> None:
    record = job.settings(Record)
    summary = job.read_text("summary")
    # The report shows each figure on its own, with its caption.
    words = re.sub(r"(?m)^!\[.*\n", "", summary)
    findings = MarkdownIt("commonmark", {"html": False}).enable("table").render(words)
    settings = {"seed": record.seed, "studies": {job.study: record.study}}
    job.write(
        "findings",
        f'<!doctype html>\n<meta charset="utf-8">\n<title>{escape(job.study)}</title>\n'
        f"<style>{_STYLE}</style>\n{findings}"
        f"<h2>Settings</h2>\n{_listing(settings)}\n"
        f"<h2>Versions</h2>\n{_listing(record.versions)}\n",
    )


def _listing(block: object) -> str:
    text = yaml.safe_dump(block, sort_keys=False, allow_unicode=True, default_flow_style=None)
    return f"<pre>{escape(text)}</pre>"
