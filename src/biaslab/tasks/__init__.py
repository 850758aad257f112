"""A file per task."""
