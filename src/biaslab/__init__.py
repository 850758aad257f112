"""Is this behaviour a preference or a bias, and is the bias rational?"""

__version__ = "0.1.0"
