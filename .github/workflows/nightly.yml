name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Each night starts from the corpus of the night before.
concurrency: nightly

jobs:
  package:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: ci/package
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: build/package/*.deb

  shard:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: package
      - run: apt-get update && apt-get install --yes ./lockstep_*.deb
      - uses: actions/cache/restore@v4
        with:
          path: merged/corpus
          key: corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: corpus-
      # Status 1 is a finding, which the merge reports.
      - name: Fuzz
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          # In the run's own folder, what the cases reached counts without compiling them again.
          mkdir -p merged/corpus shard
          cp -r merged/corpus shard/
          lockstep fuzz --time 1h --seed "$GITHUB_RUN_ID" --shard "$SHARD" --out shard \
            -e native -e llvm:passes=random,vary,interpret -e llvm:O3,vary -e llvm:O2,noopt,vary ||
            [ $? -eq 1 ]
      # An artifact cannot keep a script executable, but an archive in it can.
      - if: ${{ always() }}
        run: tar --create --gzip --file shard.tar.gz --directory shard .
      - uses: actions/upload-artifact@v4
        if: ${{ always() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard.tar.gz
          overwrite: true

  merge:
    needs: [package, shard]
    if: ${{ !cancelled() && needs.package.result == 'success' }}
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - uses: actions/download-artifact@v4
      - run: apt-get update && apt-get install --yes ./package/lockstep_*.deb
      - uses: actions/cache/restore@v4
        with:
          path: merged/corpus
          key: corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: corpus-
      - name: Merge
        run: |
          for shard in shard-*; do
            tar --extract --file "$shard/shard.tar.gz" --directory "$shard"
          done
          lockstep merge shard-* --out merged
      - name: Report
        if: ${{ !cancelled() }}
        run: |
          lockstep report merged
          lockstep report merged --format markdown >>"$GITHUB_STEP_SUMMARY"
          tar --create --gzip --file findings.tar.gz --exclude corpus merged
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: merged/corpus
          key: corpus-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: |
            merged/report.html
            findings.tar.gz
          overwrite: true
