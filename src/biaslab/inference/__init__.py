"""Priors, posteriors, evidence and group models, for any likelihood."""
