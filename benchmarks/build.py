"""Wall time of whole builds on two cores, and of a build with nothing to do."""

import subprocess
import sys
import tempfile
import time

BOTH_PAPERS = ("burn_in", "jacowitz_kahneman", "cognitive_load", "procrastination", "bandit")


def seconds(folder, *targets):
    start = time.perf_counter()
    command = [sys.executable, "-m", "biaslab", *targets, "--cores", "2", "-d", folder]
    subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as papers, tempfile.TemporaryDirectory() as everything:
        targets = [f"results/{study}/findings.html" for study in BOTH_PAPERS]
        print(f"the two papers' five studies  {seconds(papers, *targets):6.1f} s")
        print(f"every shipped study           {seconds(everything):6.1f} s")
        print(f"nothing to do                 {seconds(everything):6.1f} s")


if __name__ == "__main__":
    main()
