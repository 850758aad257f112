"""Softmax choice over the first axis. Scores already include alpha, and are overwritten."""

import numpy as np
from numpy.typing import DTypeLike

from biaslab.arrays import Floats

# An option this far behind has no weight in float64, and `exp` is slow where it underflows.
_HOPELESS = 200.0
_NO_GAIN = 80.0  # likewise for a mean, and within the range of single precision


def mean_score(scores: Floats, out: Floats, precision: DTypeLike) -> None:
    """The mean of the scores under their own softmax, whose exponentials have this precision."""
    if len(scores) == 1:
        out[:] = scores[0]
    elif len(scores) == 2:
        gap, odds = scores
        np.maximum(gap, odds, out=out)
        np.minimum(gap, odds, out=gap)
        np.subtract(out, gap, out=gap)
        np.clip(gap, 0.0, _NO_GAIN, out=gap)
        np.exp(gap, out=odds, dtype=precision)
        odds += 1.0
        gap /= odds
        out -= gap
    else:
        np.max(scores, axis=0, out=out)
        scores -= out
        weights = np.exp(np.clip(scores, -_NO_GAIN, 0.0, out=scores), dtype=precision)
        scores *= weights
        out += scores.sum(axis=0) / weights.sum(axis=0)


def probabilities(scores: Floats, out: Floats) -> None:
    """The chance of each option."""
    scores -= scores.max(axis=0)
    np.exp(np.clip(scores, -_HOPELESS, 0.0, out=scores), out=out)
    out /= out.sum(axis=0)


def log_probabilities(scores: Floats, out: Floats) -> None:
    """The log chance of each option, finite however far behind it is."""
    scores -= scores.max(axis=0)
    if len(scores) == 2:
        total = np.clip(scores[0] + scores[1], -_HOPELESS, 0.0)
        np.exp(total, out=total)
        total += 1.0
    else:
        total = np.exp(np.clip(scores, -_HOPELESS, 0.0)).sum(axis=0)
    np.subtract(scores, np.log(total, out=total), out=out)
