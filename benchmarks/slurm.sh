#!/usr/bin/env bash
# Runs sharded studies on a real one-node Slurm, and checks that their tables equal a local run's.
#
#   sudo apt-get install slurmctld slurmd slurm-client munge iproute2
#   ./run pip install -c constraints.txt -e '.[slurm]'
#   sudo ./run benchmarks/slurm.sh
#
# Slurm lives in private network, mount, host name and process namespaces. It reaches no other
# machine, changes no system file, and ends with this script.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

if [ "${1:-}" != inside ]; then
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    unshare --net --mount --uts --pid --fork --mount-proc --kill-child "$0" inside "$scratch"
    exit
fi
scratch=$2
config=$root/benchmarks/sharded.yaml

hostname localhost
ip link set lo up
# With 127.0.0.1 alone, the C library finds no configured address and Slurm cannot resolve its host.
ip address add 127.0.0.2/8 dev lo
mount -t tmpfs tmpfs /etc/slurm
mount -t tmpfs tmpfs /run
mkdir -p /run/munge "$scratch"/{state,spool}

cat >/etc/slurm/slurm.conf <<CONF
ClusterName=biaslab
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldLogFile=$scratch/slurmctld.log
SlurmdLogFile=$scratch/slurmd.log
JobCompType=jobcomp/filetxt
JobCompLoc=$scratch/completed
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MinJobAge=3600
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=main Nodes=localhost Default=YES State=UP
CONF

mungekey --create --keyfile /run/munge/key
munged --force --key-file /run/munge/key --seed-file /run/munge/seed --log-file /run/munge/log
slurmctld
slurmd
for _ in $(seq 30); do
    [ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ] && break
    sleep 1
done
sinfo

# This cluster keeps no accounts, so the state of jobs comes from squeue.
timeout 1500 biaslab -d "$scratch/cluster" --configfile "$config" --workflow-profile slurm \
    --slurm-status-command squeue --slurm-init-seconds-before-status-checks 2 \
    --seconds-between-status-checks 2 --quiet rules
biaslab -d "$scratch/local" --configfile "$config" --quiet all

jobs=$(grep -c JobState=COMPLETED "$scratch/completed")
diff -r "$scratch/cluster/results" "$scratch/local/results"
tables=$(find "$scratch/local/results" -name '*.csv' | wc -l)
echo "Slurm completed $jobs jobs. All $tables tables equal the local run's, byte for byte."
