#!/usr/bin/env bash
# Builds and runs all tests twice: optimised, with the GPU if there is one; then under ASan and
# UBSan. Arguments go to CMake. Each build folder gets a junit.xml.
set -euo pipefail
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
if [[ -n ${GCN_DATA_DIR:-} ]]; then
  GCN_DATA_DIR=$(realpath "$GCN_DATA_DIR")
  export GCN_DATA_DIR
fi
cd "$(dirname "$0")/.."

scripts/install_packages.sh build test
cutlass=$(scripts/fetch_cutlass.sh)
for preset in test sanitize; do
  cmake --preset "$preset" -DGCN_CUTLASS_DIR="$cutlass" "$@"
  cmake --build --preset "$preset" --parallel "$(nproc)"
  ctest --preset "$preset" --parallel "$(nproc)" --output-junit junit.xml
done
