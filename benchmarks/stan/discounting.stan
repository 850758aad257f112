// Hyperbolic discounting, with a non-centred population in prior scores.
data {
  int<lower=1> N, P;
  array[N] int<lower=1, upper=P> person;
  vector[N] sooner, later, delay;  // amounts are negated where the sooner one was chosen
}
parameters {
  vector[2] centre;
  vector<lower=0>[2] spread;
  vector[P] own_discount, own_alpha;
}
model {
  vector[P] discount = 0.02 * exp(2 * (centre[1] + spread[1] * own_discount));
  vector[P] alpha = 0.3 * exp(1.5 * (centre[2] + spread[2] * own_alpha));
  centre ~ std_normal();
  spread ~ std_normal();
  own_discount ~ std_normal();
  own_alpha ~ std_normal();
  target += sum(log(0.01 + 0.98 * inv_logit(
    alpha[person] .* (later ./ (1 + discount[person] .* delay) - sooner))));
}
