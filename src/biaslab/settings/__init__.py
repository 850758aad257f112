"""The words that every block of the config is written in."""
