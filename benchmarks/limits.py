"""How fast studies past the size limits are refused, with each process capped at 2 GB."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

CAP = 2 * 2**30
FINE = {"from": 0.1, "to": 10, "count": 2000}
PULL = "action,reward\narm0,1\n"
CASES = {
    "3,000,000 rows": (
        {"kind": "anchoring", "estimates": "data.csv"},
        "item,anchor,estimate\n" + "a,1,2\n" * 3_000_000,
    ),
    "a 300 MB file": ({"kind": "anchoring", "estimates": "data.csv"}, "x" * 300_000_000),
    "a range of a billion": ({"extends": "burn_in", "distances": {**FINE, "count": 10**9}}, ""),
    "2,000 distances by 100,000 costs": (
        {"extends": "burn_in", "distances": FINE, "cost_ratios": {**FINE, "count": 100_000}},
        "",
    ),
    "a step of 1e-5 SDs": ({"extends": "burn_in", "proposal_sd": 1e-5}, ""),
    "8 billion hypotheses": (
        {
            "extends": "procrastination",
            "priors": {"alpha": FINE, "utility": {"reward": FINE, "work_cost": FINE}},
        },
        "",
    ),
    "6 arms, 200 pulls": (
        {
            "kind": "choices",
            "task": {"name": "bernoulli_bandit", "arms": 6, "horizon": 200},
            "choices": "data.csv",
            "priors": {"alpha": 1},
        },
        PULL,
    ),
    "a billion simulated people": (
        {"kind": "recovery", "study": "procrastination", "simulations": 10**9},
        "",
    ),
}


def refusal(study, data):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.yaml").write_text(yaml.safe_dump({"studies": {"big": study}}))
        Path(folder, "data.csv").write_text(data)
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "biaslab", "--cores", "2"],
            cwd=folder,
            capture_output=True,
            text=True,
            timeout=120,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
        )
        seconds = time.perf_counter() - start
    assert done.returncode == 1 and "MemoryError" not in done.stderr, done.stderr
    lines = done.stderr.splitlines()
    return seconds, next(line for line in lines if line.startswith(("big: ", "Error in config")))


if __name__ == "__main__":
    for name, case in CASES.items():
        seconds, message = refusal(*case)
        print(f"{name}: {seconds:.1f} s\n    {message}")
