"""Lists each study's question and answer: `python -m biaslab.running.index_page INDEX PAGE...`."""

import sys
from pathlib import Path

from biaslab.report.html import html
from biaslab.report.reading import question_and_answer
from biaslab.running.ledger import partial_file, publish

if __name__ == "__main__":
    index, *pages = map(Path, sys.argv[1:])
    findings = {
        page.parent.name: question_and_answer(page.with_name("summary.md").read_text("utf-8"))
        for page in pages
    }
    with partial_file(index) as partial:
        partial.write_text(html("index", title="Studies", whole=True, findings=findings), "utf-8")
        publish(partial, index, fingerprint="")
