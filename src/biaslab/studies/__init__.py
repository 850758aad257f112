"""A folder per kind of study."""
