#!/usr/bin/env bash
# Installs whichever Debian or Ubuntu packages are missing: install_packages.sh GROUP...
set -euo pipefail

declare -A groups=(
  [build]="g++ cmake ninja-build pkg-config ccache libhwy-dev libfmt-dev libcli11-dev
           nlohmann-json3-dev libarchive-dev libcurl4-openssl-dev libssl-dev zlib1g-dev
           libthrust-dev libeigen3-dev libspectra-dev"
  [test]="libgtest-dev libgmock-dev libboost-context-dev git"
  [python]="python3-dev python3-venv git"
  [stage]="patchelf"
  [lint]="clang-format-22 clang-tidy-22 libomp-22-dev shellcheck jq python3-venv"
)

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian or Ubuntu, so nothing is installed. See docs/building.md." >&2
  exit 0
fi

missing=()
for group in "$@"; do
  for package in ${groups[$group]}; do
    state=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null || true)
    [[ $state == installed ]] || missing+=("$package")
  done
done
((${#missing[@]} > 0)) || exit 0

echo "Installing ${missing[*]}" >&2
as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2
