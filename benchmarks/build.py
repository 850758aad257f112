"""Wall time of whole builds on two cores, and of a build with nothing to do."""

import subprocess
import sys
import tempfile
import time


def seconds(folder, *targets):
    start = time.perf_counter()
    command = [sys.executable, "-m", "biaslab", *targets, "--cores", "2", "-d", folder]
    subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as everything:
        print(f"patience             {seconds(one, 'results/patience/report.html'):6.1f} s")
        print(f"every shipped study  {seconds(everything):6.1f} s")
        print(f"nothing to do        {seconds(everything):6.1f} s")


if __name__ == "__main__":
    main()
