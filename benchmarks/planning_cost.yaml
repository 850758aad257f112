# A cost of planning against a fixed bound, on the bandit data of Guan et al. (2020).
studies:
  guan_planning_cost:
    kind: choices
    task: {name: bernoulli_bandit, arms: ["0", "1"]}
    task_by_condition: {plentiful: {prior: [4, 2]}}
    choices: {path: guan_2020_bandit.csv, where: {problem_set: 1}}
    priors:
      alpha: {from: 0.5, to: 32, count: 13, log: true}
      repeat: [-0.5, 0, 0.5, 1, 1.5, 2, 3, 4, 5, 6]
      lapse: [0.002, 0.01, 0.03, 0.07, 0.15, 0.3]
    models:
      greedy: {reward_bound: 0}
      unbounded: {}
      fixed_bound: {reward_bound: [0, 1, 2, 3, 4, 5, 7, 9, 11, .inf]}
      planning_cost: {planning_cost: {from: 0.00001, to: 0.1, count: 17, log: true}}
    series_every: participant
