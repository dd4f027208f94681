name: Benchmarks

on:
  pull_request:

permissions:
  contents: read

jobs:
  # Both sides run on one machine, and only their ratios to LLVM are compared.
  compare:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: before
      - uses: actions/checkout@v4
        with:
          path: after
      - run: before/ci/build && after/ci/build
      - name: Compare
        run: |
          before/build/lockstep bench --json >baseline.json
          after/build/lockstep bench --baseline baseline.json --out results
      - name: Report
        if: ${{ !cancelled() && hashFiles('results/bench.json') != '' }}
        run: |
          after/build/lockstep report results
          after/build/lockstep report results --format markdown >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: benchmarks
          path: |
            baseline.json
            results
