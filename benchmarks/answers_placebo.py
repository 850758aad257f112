"""How often real answers show anchoring once their anchors are shuffled within items.

    python benchmarks/answers_placebo.py many_labs|spicer FILE [SHUFFLES]

The file has Many Labs 1's single answers, of which 1,000 are taken, or Spicer et al.'s, of which
experiment 2 is. The first line is for the anchors that people really saw.
"""

import sys
import time

import numpy as np
import pandas as pd

from biaslab.models.anchoring.built_in import BUILT_IN
from biaslab.studies.anchoring.effect.size import ALPHA, effect_table
from biaslab.studies.anchoring.findings import direction, slopes_with_d
from biaslab.studies.anchoring.process.beliefs import with_beliefs
from biaslab.studies.anchoring.process.evidence import evidence_table
from biaslab.studies.anchoring.process.fit import fit_model
from biaslab.studies.anchoring.process.gains import alternatives, gains
from biaslab.studies.anchoring.process.settings import AnswerPriors
from biaslab.studies.anchoring.settings import AnchoringSetup
from biaslab.studies.anchoring.survey import load_survey


def conclusions(answers, setup, rng):
    survey = load_survey(answers, None, setup)
    slope = slopes_with_d(effect_table(survey.rows, 1000, rng)).iloc[0]
    rows = with_beliefs(survey)
    pairs, scores = alternatives(rows, rng), []
    for name, model in BUILT_IN.items():
        gained = gains(fit_model(model, rows, setup, AnswerPriors(), rng), pairs)
        scores.append(pd.DataFrame({"model": name, "person": rows.person, "gain": gained}))
    null = evidence_table(pd.concat(scores), "gain").set_index("model").loc["no_anchoring"]
    return {
        "slope": slope.p < ALPHA,
        "effect": direction(slope) in ("towards", "away"),
        "rejected": not null.ties_with_best,
        "behind": null.difference,
    }


name, file, *rest = sys.argv[1:]
rng, answers = np.random.default_rng(0), pd.read_csv(file, dtype={"experiment": str})
if name == "spicer":
    answers, setup = answers.query("experiment == '2'"), AnchoringSetup()
else:
    answers, setup = answers.dropna(subset="estimate"), AnchoringSetup(scale="log")
    people = rng.permutation(answers.participant.unique())
    answers = answers.set_index("participant").loc[people].reset_index()[:1000]
answers = answers[["participant", "item", "anchor", "estimate"]]
print("unshuffled:", conclusions(answers, setup, rng), flush=True)
found, start = [], time.process_time()
for _ in range(int(rest[0]) if rest else 100):
    shuffled = answers.groupby("item").anchor.transform(rng.permutation)
    found.append(conclusions(answers.assign(anchor=shuffled), setup, rng))
    if len(found) % 10 == 0:
        table = pd.DataFrame(found)
        print(
            f"of {len(table)} shuffles, {table.slope.sum()} have a slope with p < {ALPHA}, "
            f"{table.effect.sum()} report an effect, and {table.rejected.sum()} reject "
            f"no_anchoring, which is at most {table.behind.max():.1f} behind; "
            f"{(time.process_time() - start) / len(table):.1f} CPU s each",
            flush=True,
        )
