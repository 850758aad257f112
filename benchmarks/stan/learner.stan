// A learner on two arms, vectorised over people, with a non-centred population in prior scores.
data {
  int<lower=1> P, T;
  array[T, P] int<lower=0, upper=1> second;
  array[T] vector[P] reward;
}
transformed data {
  // Values are kept as the last arm chosen and the other, so that no step branches.
  array[T, P] int stayed, chosen_from, other_from, rate_from;
  for (t in 1:T) for (p in 1:P) {
    stayed[t, p] = t == 1 || second[t, p] == second[max(t - 1, 1), p];
    chosen_from[t, p] = stayed[t, p] ? p : P + p;
    other_from[t, p] = stayed[t, p] ? P + p : p;
    rate_from[t, p] = reward[t, p] > 0 ? p : P + p;
  }
}
parameters {
  vector[5] centre;
  vector<lower=0>[5] spread;
  array[5] vector[P] own;
}
model {
  vector[P] alpha = 4 * exp(0.7 * (centre[1] + spread[1] * own[1]));
  vector[2 * P] rates = inv_logit(logit(0.3) + append_row(
    centre[2] + spread[2] * own[2], centre[3] + spread[3] * own[3]));
  vector[P] habit = 0.7 * (centre[4] + spread[4] * own[4]);
  vector[P] kept = inv_logit(-logit(0.1) - centre[5] - spread[5] * own[5]);
  vector[2 * P] values = rep_vector(0, 2 * P);  // less one half
  centre ~ std_normal();
  spread ~ std_normal();
  for (k in 1:5) own[k] ~ std_normal();
  for (t in 2:T) {
    vector[P] before = values[chosen_from[t - 1]];
    vector[P] chosen = before + rates[rate_from[t - 1]] .* (reward[t - 1] - 0.5 - before);
    vector[P] other = kept .* values[other_from[t - 1]];
    stayed[t] ~ bernoulli_logit(alpha .* (chosen - other) + habit);
    values = append_row(chosen, other);
  }
}
