"""Candidate experiments, ranked by expected information."""
