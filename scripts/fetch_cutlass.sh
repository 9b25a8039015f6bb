#!/usr/bin/env bash
# Fetches CUTLASS's headers unless they are there already, and prints their folder. Only a test
# reads them.
set -euo pipefail
cd "$(dirname "$0")/.."

version=4.2.0.0
package=$PWD/build-cutlass/$version
if [[ ! -d $package ]]; then
  scripts/install_packages.sh python
  python3 -m venv .venv
  .venv/bin/pip install --quiet --disable-pip-version-check --no-deps --no-compile \
    --target "$package" "nvidia-cutlass==$version" >&2
fi
echo "$package/cutlass_library/source/include"
