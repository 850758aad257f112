"""The kinds of study, by the name that the config's `kind` gives them."""

from biaslab.settings.base import Settings
from biaslab.settings.tradeoff import TradeoffStudy

KINDS: dict[str, type[Settings]] = {
    "tradeoff": TradeoffStudy,
}
