"""Thresholds that analyses and summaries share."""

TELLING_FACTOR = 3
"""Evidence that is less than this many times larger does not tell two models apart."""
SURE = 0.95
"""The probability from which one model counts as the most common."""
VERDICT_FACTOR = 10
"""A Bayes factor this large, either way, gives a verdict on a bias or finds an effect."""
