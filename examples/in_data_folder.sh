#!/usr/bin/env bash
# in_data_folder.sh FOLDER COMMAND...: runs an example as a test, in a folder of $GCN_DATA_DIR.
# Without that folder the test is skipped, or fails under GCN_REQUIRE_DATA=1.
set -euo pipefail
if [[ -z ${GCN_DATA_DIR:-} || ! -d $GCN_DATA_DIR/$1 ]]; then
  echo "needs $1 in GCN_DATA_DIR"
  [[ ${GCN_REQUIRE_DATA:-} == 1 ]] || exit 77
  exit 1
fi
cd "$GCN_DATA_DIR/$1"
exec "${@:2}"
