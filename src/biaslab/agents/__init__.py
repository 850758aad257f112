"""Tasks, and agents that plan in them. Arrays in, arrays out."""
