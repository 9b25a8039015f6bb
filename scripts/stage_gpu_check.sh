#!/usr/bin/env bash
# Builds all that the GPU check needs and packs it into stage/, for a machine that has a driver, a
# CUDA toolkit and Python, but no network:
#   stage_gpu_check.sh [ARCHITECTURE] [CMAKE_ARGUMENT...]
# An architecture such as 90 is for another machine's GPU. GCN_PYTHON names a Python of that
# machine's minor version; by default it is python3.
set -euo pipefail
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
data=$(realpath "${GCN_DATA_DIR:?set GCN_DATA_DIR to the folder that holds the public data sets}")
python=${GCN_PYTHON:-python3}
if [[ ${1:-} == [0-9]* ]]; then set -- "-DCMAKE_CUDA_ARCHITECTURES=$1-real" "${@:2}"; fi
cd "$(dirname "$0")/.."

scripts/install_packages.sh build test python stage
environment=$PWD/build-gpu/$("$python" -c 'import sys; print(sys.implementation.cache_tag)')
if [[ ! -x $environment/bin/python ]]; then "$python" -m venv "$environment"; fi
"$environment/bin/pip" install --quiet --disable-pip-version-check \
  "$(grep ^nanobind tests/python/requirements.txt)"
# CMake would keep what it found for another Python.
cmake --preset test -B build-gpu -U '*Python*' -U 'NB_*' -U 'nanobind*' -DGCN_CUDA=ON \
  -DGCN_BUILD_PYTHON=ON -DPython_EXECUTABLE="$environment/bin/python" "$@"
programs=(gcn gcn_bench gcn_tests gcn_thrust_tests)
cmake --build build-gpu --target "${programs[@]}" gcn_python --parallel "$(nproc)"

files=$PWD/build-gpu/staged
rm -rf stage "$files"
mkdir -p stage "$files"/{bin,lib,tests,data/{npz,ogb,tu}}

cp -r bench python/gcn_cuda "$files"
cp -r tests/python "$files/tests"
# That file tests an installed wheel.
rm "$files/tests/python/test_package.py"
find "$files" -name __pycache__ -prune -exec rm -r {} +

suffix=$("$python" -c 'import sysconfig; print(sysconfig.get_config_var("EXT_SUFFIX"))')
cp "build-gpu/lib/_core$suffix" "$files/gcn_cuda"
cp "${programs[@]/#/build-gpu/bin/}" "$files/bin"
# The compiler's runtimes must be the other machine's own, which PyTorch uses too.
env -u LD_LIBRARY_PATH ldd "${programs[@]/#/build-gpu/bin/}" | awk '$2 == "=>" { print $3 }' |
  sort -u | grep -vE '/lib(c|m|dl|rt|pthread|resolv|gcc_s|gomp|stdc\+\+)\.so' |
  xargs -d '\n' cp -L -t "$files/lib"
strip "$files"/bin/* "$files"/lib/libgcn*
# Each file finds the others by itself, so no other program gets them through LD_LIBRARY_PATH.
for file in "$files"/{bin/*,lib/*,gcn_cuda/_core"$suffix"}; do
  patchelf --set-rpath "\$ORIGIN/../lib" "$file"
done

copy() { cp -r --no-preserve=mode "${@:2}" "$files/$1"; }
copy data "$data"/{cora,planetoid,r8,tcga_brca}
copy data/npz "$data"/npz/{planetoid_*,amazon_photo}.npz
copy data/ogb "$data/ogb/ogbg_molesol"
copy data/tu "$data"/tu/{NCI1,PROTEINS}.zip
copy . "$data/../reference"

tar -czf stage/files.tar.gz -C "$files" .
cp scripts/gpu_check.sh stage
echo "Staged $(du -sh stage | cut -f1). On the GPU machine, run stage/gpu_check.sh"
