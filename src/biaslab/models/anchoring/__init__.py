"""The models of anchoring, one a file. The Snakefile imports them, so SciPy is imported late."""
