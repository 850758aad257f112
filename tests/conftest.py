from pathlib import Path

import pytest
from hypothesis import settings
from support.workflow import ROOT, Lab

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def lab(tmp_path):
    """An empty working folder, with a space and an accent in its name."""
    return Lab(tmp_path / "mon labo é")


@pytest.fixture(scope="session")
def shipped(tmp_path_factory):
    """`shipped("burn_in")` builds that shipped study once per test run, and gives its Lab."""
    folder = Lab(tmp_path_factory.mktemp("shipped"))
    built = set()

    def build(*studies):
        if missing := sorted(set(studies) - built):
            folder.build(*(f"results/{study}/summary.md" for study in missing))
            built.update(missing)
        return folder

    return build


@pytest.fixture(scope="session")
def shared_data() -> Path:
    """The folder of person-level data sets, which is not part of the project."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the person-level data sets are not here")
    return folder
