#!/bin/bash
# A scan across the BKT transition as a SLURM job array:
#
#     sbatch examples/scan.sbatch
#     cablefield report bkt --out bkt.csv      at any time; --out bkt.png for a plot
#
# Each job does one shard, on as many threads as it was given cores. One that runs out of time saves its chains and
# goes back into the queue.
#
#SBATCH --job-name=cablefield
#SBATCH --array=0-3
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=2
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

# Shards are counted from 0, and the array may be any range, like 1-8 or 0-30:10.
shard=$(((SLURM_ARRAY_TASK_ID - ${SLURM_ARRAY_TASK_MIN:-0}) / ${SLURM_ARRAY_TASK_STEP:-1}))

# Left to itself, srun fills a whole node with copies, and in some versions gives each a single core.
srun --ntasks=1 --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" cablefield run villain \
    --graph torus:16x16 --graph torus:32x32 --graph torus:64x64 --beta 0.70:0.80:0.01 \
    --observe helicity_modulus,susceptibility,binder --sweeps "${SWEEPS:-1000000}" \
    --seed 1 --store bkt --shard "$shard/$SLURM_ARRAY_TASK_COUNT"
status=$?

# Status 3 means saved but unfinished.
if [ "$status" -eq 3 ]; then
    scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
fi
exit "$status"
