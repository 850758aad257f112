"""Runs the commands that the tutorials show."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.workflow import ENVIRONMENT, ROOT


@pytest.mark.parametrize("kind", ["anchoring", "choices"])
def test_a_tutorials_commands_make_the_files_that_it_names(lab, kind):
    page = (ROOT / "docs" / f"tutorial-{kind}.md").read_text(encoding="utf-8")
    script = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", page))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["sh", "-ec", script],
        cwd=lab.folder,
        env={**ENVIRONMENT, "PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-4000:]
    named = set(re.findall(r"`((?:results|figures)/[\w/]+\.\w+)`", page))
    assert named
    assert not [name for name in named if not (lab.folder / "my_study" / name).exists()]
