#!/usr/bin/env bash
# The one GPU check. Run the copy that stage_gpu_check.sh puts in stage/:
#   stage/gpu_check.sh [LOG_FOLDER] [PART...]
# The parts are tests, memcheck, racecheck, small, large, tasks and operations; by default all.
# If GCN_COMPARE_WITH names an earlier log folder, a training benchmark that got worse fails.
set -uo pipefail
stage=$(mktemp -d) || exit
trap 'rm -rf "$stage"' EXIT
tar -xzf "$(dirname "$0")/files.tar.gz" -C "$stage" || exit
logs=${1:-$(dirname "$0")/logs}
parts=("${@:2}")
((${#parts[@]} > 0)) || parts=(tests memcheck racecheck small large tasks operations)
mkdir -p "$logs"
if [[ ${GCN_COMPARE_WITH:-} -ef $logs ]]; then
  echo "The logs would overwrite the results to compare with" >&2
  exit 2
fi

export LD_LIBRARY_PATH=$stage/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export GCN_DATA_DIR=$stage/data GCN_REQUIRE_GPU=1 GCN_REQUIRE_DATA=1

table=()
cases=()
status=0

# check NAME PATTERN COMMAND...: adds a row with the output's matches for PATTERN.
check() {
  local name=$1 pattern=$2 verdict=ok output
  shift 2
  echo "== $name" | tee -a "$logs/$part.log"
  output=$("$@" 2>&1) || { verdict=FAILED; status=1; }
  echo "$output" >>"$logs/$part.log"
  local failure=
  if [[ $verdict != ok ]]; then
    tail -n 20 <<<"$output"
    failure="<failure message=\"See $part.log\"/>"
  fi
  cases+=("<testcase classname=\"$part\" name=\"$name\">$failure</testcase>")
  table+=("$(printf '%-26s %-6s %s' "$name" "$verdict" \
    "$(grep -oE "$pattern" <<<"$output" | tr -d '"' | paste -sd ' ')")")
}

# keep FILE COMMAND...: copies the standard output to the log folder.
# shellcheck disable=SC2317  # `check` calls it.
keep() { "${@:2}" | tee "$logs/$1"; }

bench() {
  local file=${1//[^[:alnum:]]/_}.json compare=()
  if [[ -n ${GCN_COMPARE_WITH:-} && -s $GCN_COMPARE_WITH/$file ]]; then
    compare=(--compare "$GCN_COMPARE_WITH/$file")
  elif [[ -n ${GCN_COMPARE_WITH:-} ]]; then
    echo "$1: there is no earlier result to compare with"
  fi
  check "$1" '"(step_ms|setup_ms|train_ms|baseline_speedup|peak_device_mib)": ?[0-9]+(\.[0-9]{1,4})?' \
    keep "$file" "$stage/bin/gcn_bench" --device cuda --json "${@:2}" "${compare[@]}"
}

# The sanitizers are too slow for the large tests, and cuSPARSE's findings are not ours.
sanitized() {
  check "$1" '(ERROR|RACECHECK) SUMMARY.*' compute-sanitizer --tool "$1" --error-exitcode 1 \
    "$stage/bin/gcn_tests" --gtest_filter="$2-*baseline:*Accuracy*:*Reorder*:*Past*:*65535*:CudaStreamOn.Takes*"
}

for part in "${parts[@]}"; do
  case $part in
    tests)
      check tests '[0-9]+ (FAILED TESTS?|tests?\.)' "$stage/bin/gcn_tests" \
        --gtest_filter='Instructions.*:*/gpu_*' --gtest_output="xml:$logs/junit-tests.xml"
      ;;
    memcheck) sanitized memcheck 'Instructions.*:*/gpu_*' ;;
    racecheck)
      sanitized racecheck 'Instructions.*:FusedLayerOn*/gpu_*:GradientsOn*/gpu_*:ModelsOn.Match*/gpu_*'
      ;;
    small)
      bench cora cora --baseline
      bench "cora, graph schedule" cora --schedule graph
      for name in planetoid_cora planetoid_citeseer planetoid_pubmed; do
        bench "$name" "$GCN_DATA_DIR/npz/$name.npz" --preset keras --baseline
      done
      bench "amazon_photo, hidden 64" "$GCN_DATA_DIR/npz/amazon_photo.npz" --preset keras --hidden 64 --baseline
      bench "cora, 100 seeds" "$GCN_DATA_DIR/npz/planetoid_cora.npz" --preset keras --patience 0 --runs 100
      ;;
    large)
      for name in arxiv-like reddit-like products-like; do
        job=("$name" --preset keras --hidden "256,256" --input-dropout 0 --scale none --epochs 30 --patience 0)
        bench "$name fp32" "${job[@]}" --baseline
        bench "$name tf32" "${job[@]}" --precision tf32 --baseline
        bench "$name bf16" "${job[@]}" --precision bf16
      done
      ;;
    tasks)
      job=(--epochs 100 --patience 0 --baseline)
      tumours=$GCN_DATA_DIR/tcga_brca
      bench "graphs, NCI1" "$GCN_DATA_DIR/tu/NCI1.zip" "${job[@]}"
      bench "samples, tcga_brca" --edges "$tumours/ppi_edges.csv" --samples "$tumours/expression.csv.gz" \
        --labels "$tumours/labels.csv" --label-column pam50 "${job[@]}"
      bench "links, planetoid_pubmed" "$GCN_DATA_DIR/npz/planetoid_pubmed.npz" --task link "${job[@]}"
      for kind in batch layer; do
        bench "deep, $kind normalisation" arxiv-like --hidden 128,128,128,128 --residual \
          --normalization "$kind" "${job[@]}"
      done
      ;;
    operations)
      check "operations, arxiv-like" '"speedup": ?[0-9]+(\.[0-9]{1,2})?' \
        "$stage/bin/gcn_bench" --device cuda --json arxiv-like --ops --widths 16,64,256
      ;;
    *)
      echo "There is no part '$part'" >&2
      exit 2
      ;;
  esac
done

printf '%s\n' '<testsuite name="gpu_check">' "${cases[@]}" '</testsuite>' >"$logs/junit-check.xml"
echo
printf '%s\n' "${table[@]}"
exit $status
