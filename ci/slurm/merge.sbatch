#!/usr/bin/env bash
#SBATCH --job-name=lockstep-merge
# Runs when every task of the array has ended, and exits as `lockstep merge` does.
set -euo pipefail
program=$1 folder=$2 array=$3

status=0
"$program" merge "$folder/shards/$array"-* --out "$folder/merged" || status=$?
((status > 1)) || "$program" report "$folder/merged"
exit "$status"
