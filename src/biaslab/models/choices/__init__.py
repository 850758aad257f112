"""A file per model of choices. Its name is the `rule` of the config."""
