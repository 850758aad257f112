import re
import subprocess
import sys

from support.workflow import ROOT

LAYERS = [
    {"errors", "arrays"},
    {"chains", "planning", "inference"},
    {"settings"},
    {"models", "tasks", "tables"},
    {"studies", "report"},
    {"running", "api", "cli", "__init__", "__main__"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}


def test_imports_run_one_way():
    source = ROOT / "src" / "biaslab"
    upward = []
    for path in source.rglob("*.py"):
        package = path.relative_to(source).parts[0].removesuffix(".py")
        imported = re.findall(r"(?m)^\s*from biaslab\.(\w+)", path.read_text(encoding="utf-8"))
        upward += [(path.name, name) for name in imported if LEVEL[name] > LEVEL[package]]
    assert upward == []


def test_the_snakefiles_imports_are_light():
    script = "import sys, biaslab.running.build; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"pandas", "scipy", "matplotlib"} & set(loaded)
