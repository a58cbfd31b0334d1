#!/usr/bin/env bash
# A campaign as a Slurm array, with a GPU for each shard, and then a job that merges the shards. Run it on a login node:
#
#     TARGET=cuda,device=H100 BASELINE=baseline.toml ./slurm.sh --partition=gpu
#
# Its arguments go to sbatch. It waits for the merge, and exits as that does. ulpfuzz must be on the PATH, and the
# current folder must be shared with the nodes.
#SBATCH --job-name=ulpfuzz
#SBATCH --time=1:00:00
#SBATCH --open-mode=append
set -euo pipefail

# With a name, a node whose GPU is gone fails, and does not test some other device.
export TARGET=${TARGET:-cuda,device=H100}
export BASELINE=${BASELINE-}
export SHARDS=${SHARDS:-8}
# How long each shard runs. Keep it below Slurm's --time.
export LIMIT=${LIMIT:---time=50m}
export SEED=${SEED:-$(date +%s)}
export OUT=${OUT:-ulpfuzz-$SEED}

case ${1-} in
shard)
    exec ulpfuzz run --target "$TARGET" --seed "$SEED" --shard "$SLURM_ARRAY_TASK_ID/$SHARDS" "$LIMIT" \
        ${BASELINE:+--baseline "$BASELINE"} --out "$OUT/shard-$SLURM_ARRAY_TASK_ID" --resume
    ;;
merge)
    exec ulpfuzz merge "$OUT"/shard-* --out "$OUT/merged"
    ;;
esac

mkdir -p "$OUT/logs"
rm -f "$OUT/logs/merge.txt"
array=$(sbatch --parsable --export=ALL --array="0-$((SHARDS - 1))" --gpus=1 --cpus-per-task="${CPUS:-8}" \
    --output="$OUT/logs/shard-%a.txt" "$@" "$0" shard)
# A shard that finds a bug exits 1, so the merge follows however they end. It refuses if one is missing.
status=0
sbatch --quiet --wait --export=ALL --dependency="afterany:${array%%;*}" --output="$OUT/logs/merge.txt" "$@" "$0" merge ||
    status=$?
# sbatch can report success for a job that was cancelled before it started, which leaves no log.
cat "$OUT/logs/merge.txt" || status=3
exit "$status"
