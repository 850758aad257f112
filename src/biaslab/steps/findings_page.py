"""A study's findings, settings and versions as one HTML page, for the report."""

import re
from html import escape

import yaml
from markdown_it import MarkdownIt

from biaslab.settings.record import Record
from biaslab.steps.job import Job, run_step

# The report resets every element's style, so the page brings its own.
_STYLE = """
.findings {font: 15px/1.5 sans-serif; max-width: 60em; margin: 1em; white-space: normal}
.findings h1 {font-size: 1.5em; font-weight: bold}
.findings h2 {font-size: 1.2em; font-weight: bold; margin-top: 1em}
.findings p, .findings ul, .findings table {margin: 0.6em 0}
.findings ul {list-style: disc; padding-left: 1.5em}
.findings table {border-collapse: collapse}
.findings th, .findings td {border-bottom: 1px solid #ccc; padding: 0.1em 0.6em; text-align: left}
.findings pre {font: 13px monospace; white-space: pre-wrap}
"""


def run(job: Job) -> None:
    record = job.settings(Record)
    summary = job.paths("summary")[0].read_text(encoding="utf-8")
    # The report shows each figure on its own, with its caption.
    words = re.sub(r"(?m)^!\[.*\n", "", summary)
    findings = MarkdownIt("commonmark", {"html": False}).enable("table").render(words)
    settings = {"seed": record.seed, "studies": {job.study: record.study}}
    job.write_text(
        "page",
        f'<!doctype html>\n<meta charset="utf-8">\n<style>{_STYLE}</style>\n'
        f'<div class="findings">\n{findings}'
        f"<h2>Settings</h2>\n{_listing(settings)}\n"
        f"<h2>Versions</h2>\n{_listing(record.versions)}\n</div>\n",
    )


def _listing(block: object) -> str:
    text = yaml.safe_dump(block, sort_keys=False, allow_unicode=True, default_flow_style=None)
    return f"<pre>{escape(text)}</pre>"


if __name__ == "__main__":
    run_step(run)
