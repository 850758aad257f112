"""Whether people bring the same parameters to different tasks."""
