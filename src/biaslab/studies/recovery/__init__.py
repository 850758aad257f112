"""Whether a design gives back the parameters and the model that made its data."""
