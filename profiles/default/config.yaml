cores: all
scheduler: greedy  # the default solver is reported to fail on Apple silicon
rerun-incomplete: true
show-failed-logs: true
