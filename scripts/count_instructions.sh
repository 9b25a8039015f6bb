#!/usr/bin/env bash
# Holds the kernels in build/ to their instruction counts. Arguments go to bench.counts.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! grep --quiet '^CMAKE_CUDA_COMPILER:' build/CMakeCache.txt; then
  echo "Skipped: build/ has no CUDA kernels to count."
  exit
fi
scripts/install_packages.sh python
python3 -m venv .venv
.venv/bin/pip install --quiet --disable-pip-version-check nvidia-cuda-cuobjdump==13.5.76 nvidia-cuda-nvdisasm==13.5.76
tools=$(dirname "$(find "$PWD/.venv" -name cuobjdump -type f)")
PATH=$tools:$PATH .venv/bin/python -m bench.counts build "$@"
