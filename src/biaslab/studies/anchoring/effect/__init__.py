"""Is there anchoring, and what changes it? These answers need no model and no beliefs."""
