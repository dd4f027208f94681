#!/usr/bin/env bash
#SBATCH --job-name=lockstep-shard
# One task of the array that `submit` starts.
set -euo pipefail
program=$1 folder=$2 shards=$3

# With exec, the SIGTERM that Slurm sends at the time limit ends the run in good order.
exec "$program" fuzz "${@:4}" --shard "$SLURM_ARRAY_TASK_ID/$shards" --jobs "${SLURM_CPUS_PER_TASK:-1}" \
  --out "$folder/shards/$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID"
