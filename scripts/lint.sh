#!/usr/bin/env bash
# Checks the format and lints all code. Warnings are errors.
set -euo pipefail
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
cd "$(dirname "$0")/.."

scripts/install_packages.sh build test python lint
python3 -m venv .venv
.venv/bin/pip install --quiet --disable-pip-version-check ruff==0.17.8 mypy==2.5.0 nanobind==3.1.0

git ls-files -z '*.hpp' '*.cpp' '*.cu' '*.cuh' | xargs -0 clang-format-22 --dry-run --Werror
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
.venv/bin/ruff format --check .
.venv/bin/ruff check .
.venv/bin/mypy

# clang-tidy reads the kernels as the emulator compiles them, and the Thrust source as the host does.
# g++ checks for deprecated calls; clang would report those inside the standard library too.
cutlass=$(scripts/fetch_cutlass.sh)
cmake --preset test -B build-lint -DGCN_CUTLASS_DIR="$cutlass" \
  -DGCN_BUILD_PYTHON=ON -DPython_EXECUTABLE="$PWD/.venv/bin/python" >/dev/null
mkdir -p build-lint/ours
jq 'map(select((.command | test("nvcc")) or (.file | test("/nanobind/")) | not)) | unique_by(.file)' \
  build-lint/compile_commands.json >build-lint/ours/compile_commands.json
jq --raw-output '.[].file' build-lint/ours/compile_commands.json |
  xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy-22 --quiet -p build-lint/ours --extra-arg=-Wno-deprecated-declarations

# What only nvcc compiles: the real instruction wrappers, and Thrust's CUDA system.
toolkit=$(sed -n 's|^CMAKE_CUDA_COMPILER:[A-Z]*=\(.*\)/bin/nvcc$|\1|p' build-lint/CMakeCache.txt)
if [[ -n $toolkit ]]; then
  clang-tidy-22 --quiet tests/kernels/probes.cu host/cuda/probe_kernel.cu host/graph/thrust/algorithms.cu -- \
    -x cuda --cuda-host-only --cuda-path="$toolkit" -Wno-unknown-cuda-version -std=c++20 \
    -D_CG_CLUSTER_INTRINSICS_AVAILABLE -I"$PWD" -I"$PWD/include" -isystem "$toolkit/include/cccl"
fi
