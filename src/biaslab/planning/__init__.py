"""The one planner: arrays in, arrays out."""
