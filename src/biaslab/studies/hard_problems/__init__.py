"""Whether it stays rational to stop early as a problem gets harder."""
