#!/usr/bin/env bash
# Builds and runs tests/package/consumer against each form of the package. Arguments go to CMake.
# FetchContent gets the last commit, not the working tree.
set -euo pipefail
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
# The consumer checks that these stay empty.
unset CMAKE_BUILD_TYPE CMAKE_EXPORT_COMPILE_COMMANDS CXXFLAGS LD_LIBRARY_PATH
cd "$(dirname "$0")/.."

scripts/install_packages.sh build test
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r tests/package/consumer "$work"
without_io=(-DWITH_IO=OFF -DCMAKE_DISABLE_FIND_PACKAGE_{CLI11,CURL,LibArchive,OpenSSL}"=ON")

# consume FOLDER CMAKE_ARGUMENT...
consume() {
  cmake --fresh --no-warn-unused-cli --log-level=WARNING -S "$work/consumer" -B "$@"
  cmake --build "$1"
  "$1/core"
  [[ $* == *WITH_IO=OFF* ]] || "$1/io" "$work/model.safetensors"
}

# use_installed PREFIX
use_installed() {
  "$1/bin/gcn" inspect demo >/dev/null
  "$1/bin/gcn_bench" --epochs 2 >/dev/null
  consume "$1-both" -DCMAKE_PREFIX_PATH="$1"
  consume "$1-core" -DCMAKE_PREFIX_PATH="$1" "${without_io[@]}"

  local folder flags
  folder=$(find "$1" -name pkgconfig)
  for program in core:gcn_cuda io:gcn_cuda_io; do
    read -ra flags < <(PKG_CONFIG_PATH=$folder pkg-config --cflags --libs "${program#*:}")
    "${CXX:-c++}" -std=c++20 "$work/consumer/${program%:*}.cpp" "${flags[@]}" -o "$work/program"
    LD_LIBRARY_PATH=$folder/.. "$work/program" "$work/model.safetensors"
  done
}

echo "== Shared libraries, installed and moved"
cmake --preset release "$@" >/dev/null
cmake --build build --target gcn gcn_bench
cmake --install build --prefix "$work/installed" >/dev/null
mv "$work/installed" "$work/shared"
if ldd "$work"/shared/bin/* | grep -F "$PWD" || grep -rIF -e "$PWD" -e "$work" "$work/shared"; then
  echo "The installed files depend on where they were built or installed" >&2
  exit 1
fi
if readelf --dynamic build/bin/gcn{,_bench} build/lib/*.so | grep -E 'PATH.*(\[:|::|:\])'; then
  echo "An empty entry in a search path means the working directory" >&2
  exit 1
fi
use_installed "$work/shared"

# Folders beside build/ see the sources by the same relative paths, so ccache has their objects.
echo "== Static libraries, from a CPack archive"
cmake --preset release -B build-static -DGCN_STATIC=ON "$@" >/dev/null
cmake --build build-static
cpack --config build-static/CPackConfig.cmake -B "$work/archive"
mkdir "$work/static"
tar -xzf "$work"/archive/gcn_cuda-*.tar.gz -C "$work/static" --strip-components 1
use_installed "$work/static"

launchers=(-DCMAKE_{CXX,CUDA}_COMPILER_LAUNCHER="$(command -v ccache || true)")
for static in OFF ON; do
  echo "== add_subdirectory, the core alone, GCN_STATIC=$static"
  consume build-consumer -DGCN_FOLDER="$PWD" -DGCN_STATIC=$static -DGCN_BUILD_IO=OFF \
    "${without_io[@]}" "${launchers[@]}" "$@"
done

echo "== FetchContent"
consume "$work/fetched" -DGCN_GIT_URL="file://$PWD" -DGCN_GIT_TAG="$(git rev-parse HEAD)" \
  -DGCN_CUDA=OFF -DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON "$@"
cmake --install "$work/fetched" --prefix "$work/nothing"
if [[ -e $work/nothing ]]; then
  echo "gcn_cuda installs itself with a project that did not ask for that" >&2
  exit 1
fi
