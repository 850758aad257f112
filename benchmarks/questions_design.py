"""The chosen 27 delay questions against Kirby's, on fresh simulated people."""

import biaslab
from biaslab.cli import workflow_root

KIRBY = {"name": "intertemporal", "questions": str(workflow_root() / "data/designs/kirby_27.csv")}
# The ranges of Kirby's own questions.
ALLOWED = {"name": "intertemporal", "later_amounts": [25, 85], "waits": [7, 186]}
MODELS = {
    "hyperbolic": {"rule": "hyperbolic", "discount": {"log_normal": [0.01, 2]}},
    "exponential": {"rule": "exponential", "delta": {"log_log_normal": [0.993, 2]}},
    "beta_delta": {"rule": "quasi_hyperbolic", "delta": {"log_log_normal": [0.993, 2]}},
}
AIMS = {"discount": (["hyperbolic"], [0]), "model": (["exponential", "beta_delta"], [0, 30])}

for about, (models, sooner_delays) in AIMS.items():
    task = {**ALLOWED, "sooner_delays": sooner_delays}
    priors = {"alpha": {"log_normal": [0.4, 1]}}
    tables = biaslab.analyse(
        kind="design",
        study={"kind": "choices", "task": task, "models": MODELS, "priors": priors},
        models=models,
        about=about,
        choose=27,
        candidates={"kirby": {"task": KIRBY}, "random": {"episodes": 27}},
        simulations=1000 // len(models),
    ).tables
    print(about, tables["information"], tables["candidate_pairs"], tables["questions"], sep="\n")
