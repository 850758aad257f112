"""The arithmetic that the models of anchoring share. All of it is in belief SDs."""
