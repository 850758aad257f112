"""The workflow's work, for a notebook. Tables are pandas frames with the documented columns."""

import pandas as pd

from biaslab.anchoring.tradeoff.traces import trace_table
from biaslab.errors import InputError as InputError
from biaslab.settings.messages import validated
from biaslab.settings.tradeoff import Chain


def chain_trace(
    anchor: float, mean: float, sd: float, proposal_sd: float, iterations: int
) -> pd.DataFrame:
    """The exact course of a chain from `anchor` to the belief N(mean, sd²).

    Returns `iteration, mean, bias, error`, a row for each iteration from 0.
    """
    written = {"anchor": anchor, "mean": mean, "sd": sd, "proposal_sd": proposal_sd}
    chain = validated(Chain, {**written, "iterations": iterations})
    return trace_table(chain.anchor, chain.mean, chain.sd, chain.proposal_sd, chain.iterations)
