"""Summaries, pages and the look of figures."""
