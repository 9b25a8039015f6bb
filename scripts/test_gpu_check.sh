#!/usr/bin/env bash
# Stages the GPU check, and rehearses on the CPU the parts that need no PyTorch. Arguments go to CMake.
set -euo pipefail
scripts=$(realpath "$(dirname "$0")")
"$scripts/stage_gpu_check.sh" "$@"

# A copy elsewhere shows that the stage needs nothing from the working tree.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$scripts/../stage" "$work"
cd "$work"
stage/gpu_check.sh logs cora tests large small tasks operations tuning memcheck \
  --rehearse --results results
tar -tzf results/logs.tar.gz logs/cora.json >/dev/null
