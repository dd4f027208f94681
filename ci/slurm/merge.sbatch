#!/usr/bin/env bash
#SBATCH --job-name=lockstep-merge
# Runs when every task of the array has ended, and exits as `lockstep merge` does.
set -euo pipefail
program=$1 folder=$2 array=$3 shards=$4

# Each is named, so that one which never started is missed.
folders=()
for ((shard = 1; shard <= shards; ++shard)); do
  folders+=("$folder/shards/$array-$shard")
done
status=0
"$program" merge "${folders[@]}" --out "$folder/merged" || status=$?
[[ ! -d $folder/merged/runs ]] || "$program" report "$folder/merged"
exit "$status"
