"""The price of stopping early: the analyses behind the paper's figures 1 to 4."""
