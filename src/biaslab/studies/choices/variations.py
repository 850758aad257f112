"""With `vary`, summaries and most figures describe the last variation."""

import pandas as pd

from biaslab.report.prose import joined
from biaslab.studies.choices.settings import ChoiceTasks, Variation


def named(variation: Variation) -> str:
    return joined(f"{key} {value}" for key, value in variation.items())


def last_note(study: ChoiceTasks) -> str:
    """A sentence to open a paragraph with, or nothing."""
    return f"This is for {named(study.variations()[-1])}. " if study.vary else ""


def last_rows(study: ChoiceTasks, results: pd.DataFrame) -> pd.DataFrame:
    for key, value in study.variations()[-1].items():
        results = results[results[key] == value]
    return results
