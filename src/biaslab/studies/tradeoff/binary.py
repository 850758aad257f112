"""What a biased belief costs someone who predicts whether an event will happen."""

import numpy as np
import pandas as pd
from scipy.special import bdtr, bdtrc

from biaslab.arrays import Floats
from biaslab.studies.tradeoff.settings import BinaryPrediction

_BIAS_STEP = 0.005


def accuracy(predictability: float, beliefs: Floats, samples: int) -> Floats:
    """The chance that the majority of the samples is right. A tie is a coin flip."""
    more_than_half = bdtrc(samples // 2, samples, beliefs)
    less_than_half = bdtr((samples - 1) // 2, samples, beliefs)
    predicts_event = (1 + more_than_half - less_than_half) / 2
    return np.asarray(predictability * predicts_event + (1 - predictability) * (1 - predicts_event))


def binary_prediction(settings: BinaryPrediction) -> pd.DataFrame:
    tables = []
    for predictability in sorted(set(settings.predictabilities)):
        bias = np.arange(int(predictability / _BIAS_STEP + 1e-9) + 1) * _BIAS_STEP
        beliefs = np.maximum(predictability - bias, 0).round(12)
        columns = {
            "predictability": predictability,
            "bias": bias.round(12),
            "belief": beliefs,
            "accuracy": accuracy(predictability, beliefs, settings.samples),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)
