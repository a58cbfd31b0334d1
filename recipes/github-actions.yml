# A nightly campaign on your own GPU runners. Copy this to .github/workflows/ulpfuzz.yml, set the values under `env` and
# the runners' labels, and commit the baseline. The runners need Rust and a C compiler.
name: ulpfuzz

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  # With a name, a runner whose GPU is gone fails, and does not test some other device.
  TARGET: cuda,device=H100
  BASELINE: baseline.toml
  # Repository variables: where ulpfuzz comes from, and its commit. Every shard must have the same one.
  SOURCE: ${{ vars.ULPFUZZ_GIT_URL }}
  COMMIT: ${{ vars.ULPFUZZ_COMMIT }}

jobs:
  shard:
    # Add the label of the runners that have that GPU.
    runs-on: [self-hosted, linux]
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    env:
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v5
      - run: cargo install --locked --git "$SOURCE" --rev "$COMMIT" ulpfuzz
      # Status 1 is a new finding, which the merge reports once for all shards.
      - run: ulpfuzz run --target "$TARGET" --baseline "$BASELINE" --seed "$GITHUB_RUN_ID" --shard "$SHARD" --time 1h || [ $? = 1 ]
      - uses: actions/upload-artifact@v5
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: ulpfuzz.out
          overwrite: true

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - run: cargo install --locked --git "$SOURCE" --rev "$COMMIT" ulpfuzz
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          path: shards
      # This fails on a new finding, and on a shard that is missing or incomplete.
      - run: ulpfuzz merge shards/* --out report
      - uses: actions/upload-artifact@v5
        if: always()
        with:
          name: report
          path: report
          overwrite: true
