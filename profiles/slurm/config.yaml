# Needs the extra: pip install '.[slurm]'. Each rule declares its own threads, memory and run time.
executor: slurm
jobs: 50
scheduler: greedy
latency-wait: 30  # seconds for a shared file system to show a job's output
rerun-incomplete: true
show-failed-logs: true
# Name your cluster's account and partition here if Slurm's defaults do not suit:
# default-resources:
#   slurm_account: my_lab
#   slurm_partition: short
