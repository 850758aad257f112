"""Simulated people and their fits, for `recovery` and `design` studies."""
