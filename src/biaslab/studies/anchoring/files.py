"""Reads an anchoring study's files."""

from biaslab.studies.anchoring.experiment import Experiment, build_experiment
from biaslab.studies.anchoring.settings import AnchoringSetup
from biaslab.tables.beliefs import read_beliefs
from biaslab.tables.estimates import read_estimates
from biaslab.tables.reader import Table


def load_experiment(estimates: Table, beliefs: Table | None, model: AnchoringSetup) -> Experiment:
    answers = read_estimates(estimates, anchors=getattr(model, "anchors", None))
    table = None if beliefs is None else read_beliefs(beliefs, needs_spread=model.belief_sd is None)
    return build_experiment(answers.kept, answers.excluded, table, model, answers.filtered)
