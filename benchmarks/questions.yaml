# The larger runs and variants that docs/questions/ reports. A study's name sets its seed.
studies:
  longer: {extends: hard_problems, shapes: [normal, two_peaked], samples: 200000}
  shrinking: {extends: hard_problems, step_rule: shrinking}
  near: {extends: hard_problems, distance: 1}

  more: {extends: hidden_beliefs, experiments: 400}
  between: {extends: more, people: 80, lopsidedness: 0.5, beyond_anchors: 0}
  wrong_step:
    extends: hidden_beliefs
    experiments: 200
    people: 80
    distances: [2.5, 4]
    lopsidedness: 0
    true_proposal_sd: 1.5
  many_items:
    extends: hidden_beliefs
    experiments: 100
    people: 20
    items: 16
    distances: [1, 2.5]
    lopsidedness: 0
