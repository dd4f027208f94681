name: ClusterFuzzLite

on:
  pull_request:
  schedule:
    - cron: "43 3 * * *"

permissions:
  actions: read
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 150
    steps:
      # The actions choose their image by project.yaml, before they have cloned anything.
      - uses: actions/checkout@v4
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c++
          sanitizer: address
          github-token: ${{ secrets.GITHUB_TOKEN }}
      # The nightly batch grows the corpus from which a pull request starts.
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          mode: ${{ github.event_name == 'schedule' && 'batch' || 'code-change' }}
          fuzz-seconds: ${{ github.event_name == 'schedule' && 3600 || 600 }}
          sanitizer: address
          github-token: ${{ secrets.GITHUB_TOKEN }}
      - if: ${{ !cancelled() && github.event_name == 'schedule' }}
        uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          mode: prune
          fuzz-seconds: 600
          sanitizer: address
          github-token: ${{ secrets.GITHUB_TOKEN }}
