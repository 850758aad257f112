"""How well each task's standard models are told apart, and how well each recovers its parameters.

Arguments: the simulated people a model, then the tasks. People come from the default priors.
"""

import sys

import biaslab
from biaslab.running.task_starter import example_task

EPISODES = {"intertemporal": 100}
USUAL_EPISODES = 20

for name in sys.argv[2:]:
    task = example_task(name).model_dump(exclude_unset=True)
    episodes = EPISODES.get(name, USUAL_EPISODES)
    tables = biaslab.analyse(
        kind="recovery",
        study={"kind": "choices", "task": task},
        episodes=episodes,
        simulations=int(sys.argv[1]),
    ).tables
    print(f"{task}, {episodes} episodes")
    for table in ("confusion", "recovery"):
        print(tables[table].to_string(index=False, float_format="%.2f"), flush=True)
