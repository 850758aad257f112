"""What process makes the anchoring? Each model is fitted to single answers, with the beliefs."""
