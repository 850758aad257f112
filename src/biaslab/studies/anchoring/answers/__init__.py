"""The five models on single answers: likelihood, posterior and evidence."""
