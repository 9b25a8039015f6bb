name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
    inputs:
      accept:
        description: Keep this run's GPU figures without comparing them
        type: boolean
        default: false

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  cpu:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    env:
      CCACHE_DIR: /tmp/ccache
      CCACHE_NOHASHDIR: 1
    steps:
      - name: Prepare the container
        run: |
          apt-get update -qq
          apt-get install -qq --yes --no-install-recommends ca-certificates git zstd
          git config --global --add safe.directory '*'
          echo "CCACHE_BASEDIR=$GITHUB_WORKSPACE" >>"$GITHUB_ENV"
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: /tmp/ccache
          key: ccache-${{ github.sha }}
          restore-keys: ccache-
      - run: scripts/test.sh -DGCN_WERROR=ON
      - run: scripts/test_package.sh -DGCN_WERROR=ON
      - run: scripts/test_python.sh --junitxml=build/junit-python.xml
      - run: scripts/lint.sh
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: cpu-junit
          path: build*/junit*.xml

  gpu:
    # Off until the variable is set, and never for a fork's code: the runner is somebody's machine.
    if: >-
      vars.GCN_DATA_DIR != '' &&
      (github.event_name != 'pull_request' ||
       github.event.pull_request.head.repo.full_name == github.repository)
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install the peers
        run: |
          python3 -m venv "$RUNNER_TEMP/peers"
          "$RUNNER_TEMP/peers/bin/pip" install --quiet --requirement tests/python/requirements.txt
          echo "GCN_PYTHON=$RUNNER_TEMP/peers/bin/python" >>"$GITHUB_ENV"
      - name: Build for this GPU
        env:
          GCN_DATA_DIR: ${{ vars.GCN_DATA_DIR }}
        run: scripts/stage_gpu_check.sh
      - name: Fetch the figures of main on this runner
        if: ${{ !inputs.accept }}
        uses: actions/cache/restore@v4
        with:
          path: stage/earlier
          key: figures-${{ runner.name }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: figures-${{ runner.name }}-
      - name: GPU check, with gcn_bench --compare
        env:
          GCN_COMPARE_WITH: stage/earlier
        run: |
          stage/gpu_check.sh stage/logs
          mkdir -p stage/earlier
          cp stage/logs/*.json stage/earlier
      - name: Keep the figures
        if: github.ref == 'refs/heads/main'
        uses: actions/cache/save@v4
        with:
          path: stage/earlier
          key: figures-${{ runner.name }}-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gpu-logs-and-junit
          path: stage/logs
