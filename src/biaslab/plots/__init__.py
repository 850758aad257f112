"""Tables in, figures out. Computes no statistic."""
