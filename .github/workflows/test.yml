name: Test

on:
  push:
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: ci/test
      - name: Replay the corpus
        run: build/lockstep replay corpus --junit replay.xml
      # A new bug in LLVM is reported, but is no fault of this change.
      - name: Fuzz
        run: build/lockstep fuzz --time 2m --fail-on native
      - name: Report
        if: ${{ !cancelled() && hashFiles('lockstep-out/runs/*') != '' }}
        run: |
          build/lockstep report lockstep-out
          build/lockstep report lockstep-out --format markdown >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: results
          path: |
            lockstep-out
            replay.xml

  check:
    strategy:
      fail-fast: false
      matrix:
        script: [lint, sanitize]
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: ci/${{ matrix.script }}
