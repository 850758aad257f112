"""One small script per rule: read, call, write."""
