"""The posteriors that a figure can show: each of a few people's, or the mean of many."""

from biaslab.arrays import Floats
from biaslab.studies.choices.fit import Fit
from biaslab.studies.choices.hypotheses import Hypotheses
from biaslab.studies.choices.parameters import FEW_PEOPLE, posteriors


def shown_posteriors(hypotheses: Hypotheses, fit: Fit) -> dict[str, Floats]:
    """The mean has a blank name, and leaves out people whom the model rules out."""
    blocks = posteriors(hypotheses.grid.log_prior, fit.by_person(fit.log_likelihood))
    if len(fit.people) <= FEW_PEOPLE:
        rows = (row for _, block in blocks for row in block)
        return dict(zip(map(str, fit.people), rows, strict=True))
    total = next(blocks)[1].sum(axis=0)
    for _, block in blocks:
        total += block.sum(axis=0)
    return {"": total / (total.sum() or 1.0)}
