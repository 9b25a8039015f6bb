#!/usr/bin/env bash
# Installs the Python package as users do, from a wheel and from a git URL, trains Cora with each,
# and then tests the wheel against PyG. The git URL has the last commit. Arguments go to pytest.
# GCN_CUDA=ON builds the GPU backend too.
set -euo pipefail
if [[ -n ${GCN_DATA_DIR:-} ]]; then
  GCN_DATA_DIR=$(realpath "$GCN_DATA_DIR")
  export GCN_DATA_DIR
fi
cd "$(dirname "$0")/.."

scripts/install_packages.sh build python
scratch=$(mktemp --directory)
trap 'wait; rm -rf "$scratch"' EXIT
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1 CCACHE_NOHASHDIR=1
CMAKE_BUILD_PARALLEL_LEVEL=$(nproc)
export CMAKE_BUILD_PARALLEL_LEVEL
# With the same compiler and flags, and a build folder as deep, ccache serves what scripts/test.sh
# compiled. Left alone, pip would take the compiler that built Python.
export CXX=${CXX:-c++}
export CMAKE_ARGS="-DGCN_CUDA=${GCN_CUDA:-OFF} -DGCN_WERROR=ON" SKBUILD_BUILD_DIR=build-wheel

for name in wheel git pyg; do python3 -m venv "$scratch/$name"; done
"$scratch/pyg/bin/pip" install --no-compile --requirement tests/python/requirements.txt &
installing_pyg=$!

train_cora() {
  "$scratch/$1/bin/python" tests/python/train_cora.py
  "$scratch/$1/bin/gcn" inspect planetoid/cora >/dev/null
  "$scratch/$1/bin/gcn_bench" --dataset planetoid/cora --epochs 5 >/dev/null
}

rm -rf build-wheel
CCACHE_BASEDIR=$PWD "$scratch/wheel/bin/pip" wheel --no-deps --wheel-dir "$scratch" .
rm -rf build-wheel
"$scratch/wheel/bin/pip" install "$scratch"/gcn_cuda-*.whl
train_cora wheel

TMPDIR=$scratch CCACHE_BASEDIR=$scratch \
  "$scratch/git/bin/pip" install "git+file://$PWD@$(git rev-parse HEAD)"
train_cora git

wait "$installing_pyg"
"$scratch/pyg/bin/pip" install "$scratch"/gcn_cuda-*.whl
OMP_WAIT_POLICY=passive TORCHINDUCTOR_CACHE_DIR=$scratch/inductor "$scratch/pyg/bin/pytest" "$@"
