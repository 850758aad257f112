"""The manual stays in step with the product."""

import doctest
import json
import re

import pytest
from support.workflow import ROOT

import biaslab
from biaslab.running.schema import schema_text

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not heading or heading in anchors(target), f"{file}#{heading}"


def test_every_config_key_and_public_name_is_in_the_manual():
    blocks = json.loads(schema_text())["$defs"].values()
    names = {key for block in blocks for key in block.get("properties", ())} | {*biaslab.__all__}
    assert not [name for name in names if not re.search(rf"[`{{ .]{name}[`:,(}}]", MANUAL)]


def test_the_python_examples_give_what_they_show(monkeypatch):
    monkeypatch.chdir(ROOT)
    result = doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False, encoding="utf-8")
    assert result.attempted and not result.failed
