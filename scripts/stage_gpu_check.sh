#!/usr/bin/env bash
# Builds for one GPU architecture (90a by default) and copies to stage/ all that the GPU check
# needs, for a machine that has a driver and a CUDA toolkit but no network or other packages.
set -euo pipefail
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
data=$(realpath "${GCN_DATA_DIR:?set GCN_DATA_DIR to the folder that holds cora/, npz/, tcga_brca/ and tu/}")
cd "$(dirname "$0")/.."

scripts/install_packages.sh build test
cmake --preset test -B build-gpu -DGCN_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES="${1:-90a}-real"
cmake --build build-gpu --target gcn_tests gcn_bench --parallel "$(nproc)"

files=build-gpu/staged
rm -rf stage $files
mkdir -p stage $files/{bin,lib,data/{npz,tu}}
cp build-gpu/bin/{gcn_tests,gcn_bench} $files/bin
# The C and C++ runtimes must be the other machine's own.
ldd build-gpu/bin/{gcn_tests,gcn_bench} | awk '$2 == "=>" { print $3 }' | sort -u |
  grep -vE '/lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+)\.so' | xargs -d '\n' cp -L -t $files/lib
strip $files/bin/* $files/lib/libgcn*
cp -r --no-preserve=mode "$data"/{cora,tcga_brca} $files/data
cp --no-preserve=mode "$data/tu/NCI1.zip" $files/data/tu
cp --no-preserve=mode "$data"/npz/{planetoid_*,amazon_photo}.npz $files/data/npz
cp -r --no-preserve=mode "$data/../reference" $files
tar -czf stage/files.tar.gz -C $files .
cp scripts/gpu_check.sh stage
echo "Staged $(du -sh stage | cut -f1). On the GPU machine, run stage/gpu_check.sh"
