"""Repeating the last action and lapsing: two terms that follow any rule's own policy."""

import numpy as np

from biaslab.arrays import Bools, Floats


def with_repeat(log_p: Floats, log_previous: Floats, repeats: Bools, repeat: Floats) -> Floats:
    """Add `repeat` to the log odds of the previous action, which the rule gave `log_previous`."""
    total = np.exp(log_previous) * np.exp(repeat) - np.expm1(log_previous)
    shifted: Floats = log_p - np.log(total) + repeats * repeat
    return shifted


def with_lapse(log_p: Floats, options: Floats, lapse: Floats) -> Floats:
    """Mix in a uniform choice among this many options."""
    mixed = np.exp(log_p) * (1 - lapse)
    mixed += lapse / options
    with np.errstate(divide="ignore"):
        np.log(mixed, out=mixed)
    # Without a lapse the log stays as it is, since its exponential may have underflowed.
    return np.where(lapse > 0, mixed, log_p)
