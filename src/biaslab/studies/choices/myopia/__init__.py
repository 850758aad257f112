"""What tells the two bounds apart in a Bernoulli bandit."""
