"""Reads and checks users' files, and writes results."""
