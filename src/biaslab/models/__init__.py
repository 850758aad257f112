"""A file per model, of choices or of anchoring."""
