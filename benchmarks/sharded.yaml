# Simulated studies that spread over jobs, for slurm.sh.
studies:
  people:
    extends: procrastination
    choices:
      participants: 12
      episodes: 5
      simulate:
        naive: {utility: {reward: 4, work_cost: -1, wait_cost: -0.1}, alpha: 10, discount: [0, 1, 2]}
    jobs: 3
  recovery:
    kind: recovery
    study: procrastination
    simulations: 300
    jobs: 3
