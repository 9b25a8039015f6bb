#!/usr/bin/env bash
# The one GPU check: gpu_check.sh [LOG_FOLDER] [PART...] [OPTION...]. --help lists them.
# In scripts/ it first builds and stages for this machine. The copy in stage/ only runs.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
if [[ ! -f $here/files.tar.gz ]]; then
  "$here/stage_gpu_check.sh"
  exec "$here/../stage/gpu_check.sh" "$@"
fi

files=$(mktemp -d)
trap 'rm -rf "$files"' EXIT
tar -xzf "$here/files.tar.gz" -C "$files"

# Python would prefer a bench/ in the working directory to the staged one.
PYTHONPATH=$files${PYTHONPATH:+:$PYTHONPATH} "${GCN_PYTHON:-python3}" \
  -c 'import sys; sys.path = list(filter(None, sys.path)); import bench.gpu_check.__main__ as m; m.main()' \
  --default-logs "$here/logs" "$@" &
trap 'kill $!; wait $!' INT TERM
wait $!
