"""What the Snakefile needs: the config, fingerprints and safe writes."""
