#!/usr/bin/env bash
# check_exports.sh LIBRARY HEADER_FOLDER: fails if the library exports what the headers do not define.
set -euo pipefail

code=$(find "$2" -name '*.hpp' -exec sed 's|//.*||' {} +)
# A class that is only declared is the library's own.
private=$(sed -nE 's/^ *(class|struct) (.* )?(\w+);$/\3/p' <<<"$code")
public=$(grep -oE '\w+' <<<"$code" | grep -vxF "$private" | sort -u)

symbols=$(nm --dynamic --defined-only --demangle "$1" | cut -d' ' -f3-)
status=0
while read -r symbol; do
  name=$(sed -E 's/^(typeinfo|typeinfo name|vtable) for //; s/[[(<].*//' <<<"$symbol")
  if [[ $name != gcn::* ]] || grep -oE '\w+' <<<"$name" | grep -vxF "$public" >/dev/null; then
    echo "Not public, but exported: $symbol"
    status=1
  fi
done <<<"$symbols"
exit $status
