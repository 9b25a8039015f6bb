#!/usr/bin/env bash
# Runs clang-tidy on the bindings, which ordinary builds leave out: python/tidy.sh VENV
set -euo pipefail
python=$(realpath "$1")/bin/python
cd "$(dirname "$0")/.."

scripts/install_packages.sh python
"$python" -m pip install --quiet --disable-pip-version-check \
  "$(grep '^nanobind' tests/python/requirements.txt)"
# As one unit, since nearly all the time goes to the same headers.
mkdir -p build/lint
printf '#include "%s"\n' python/bindings/*.cpp >build/lint/bindings.cpp
clang-tidy-22 --quiet --header-filter=/python/bindings/ build/lint/bindings.cpp -- \
  -std=c++20 -Wno-deprecated-declarations -DGCN_VERSION='""' -I"$PWD" -I"$PWD/include" \
  -isystem "$("$python" -m nanobind --include_dir)" \
  -isystem "$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')"
