"""Times whole `recovery` studies of 1,000 people over 10,000 hypotheses, figures included.

Each is built as one job on one core and as three jobs on two, and the tables must be identical.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

SNAKEFILE = Path(__file__).parents[1] / "Snakefile"
ALPHA = {"from": 0.5, "to": 50, "count": 20, "log": True}
STUDIES = {
    "procrastination": {
        "task": {"name": "procrastination", "deadline": 8},
        "priors": {
            "utility": {"reward": {"from": 1, "to": 8, "count": 25}, "work_cost": -1},
            "alpha": ALPHA,
            "discount": {"from": 0, "to": 4, "count": 20},
        },
    },
    "bandit": {
        "task": {"name": "bernoulli_bandit", "horizon": 8},
        "priors": {
            "alpha": ALPHA,
            "discount": {"from": 0, "to": 4, "count": 20},
            "reward_bound": [0, 1, 2, 4, 7],
            "lapse": [0, 0.02, 0.05, 0.1, 0.2],
        },
    },
}


def build(study: dict[str, object], jobs: int, cores: int) -> tuple[float, float, dict[str, bytes]]:
    """Wall seconds, CPU seconds, and the tables."""
    block = {
        "kind": "recovery",
        "study": {"kind": "choices", **study},
        "episodes": 10,
        "jobs": jobs,
    }
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.yaml")
        config.write_text(yaml.safe_dump({"studies": {"big": block}}))
        command = [sys.executable, "-m", "snakemake", "results/big/summary.md", "-s", SNAKEFILE]
        command += ["-d", folder, "--cores", str(cores), "--configfile", config]
        wall, cpu = time.perf_counter(), sum(os.times()[2:4])
        subprocess.run(command, check=True, capture_output=True)
        tables = {path.name: path.read_bytes() for path in Path(folder).glob("results/big/*.csv")}
        return time.perf_counter() - wall, sum(os.times()[2:4]) - cpu, tables


if __name__ == "__main__":
    print("task             jobs  cores  wall s  CPU s  tables")
    for name, study in STUDIES.items():
        first = None
        for jobs, cores in ((1, 1), (3, 2)):
            wall, cpu, tables = build(study, jobs, cores)
            first = first or tables
            same = f"{len(tables)}, {'identical' if tables == first else 'DIFFERENT'}"
            print(f"{name:16} {jobs:4} {cores:6} {wall:7.1f} {cpu:6.1f}  {same}", flush=True)
