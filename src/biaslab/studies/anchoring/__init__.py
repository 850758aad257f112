"""Fits chains to estimates. Tables in, tables out."""
