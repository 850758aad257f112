"""Count Open University submissions by deadline and day.

    python data/derive/deadlines.py oulad_submissions.csv data/deadlines/submissions.csv

The source has a row per student and assignment, as docs/examples/open-university.md describes.
"""

import sys

import pandas as pd


def main(source: str, target: str) -> None:
    submissions = pd.read_csv(source, dtype={"day": "Int64"})
    counts = submissions.groupby(["deadline", "day"], dropna=False).size()
    counts.rename("count").to_csv(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
