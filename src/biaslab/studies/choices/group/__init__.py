"""What holds for the group: common models, populations, conditions and typical behaviour."""
