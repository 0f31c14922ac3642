name: CI

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  # Each job builds once, and a hosted runner's disk is small.
  CARGO_INCREMENTAL: "0"

jobs:
  cpu:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          # The tests read the released manual from git, and .ci/install installs from this clone.
          fetch-depth: 0
          persist-credentials: false
      - name: Make room on the disk
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - name: Install the toolchain of rust-toolchain.toml
        run: rustup toolchain install
      - run: .ci/run

  # The top of .ci/gpu says what the runner needs. Set the repository's variable GPU_RUNNER to true once
  # there is one, since a job with no runner would wait for a day.
  #
  # Only people who can push may run code on that machine, so this job skips pull requests. A pull request
  # can edit this file, so also require approval for workflows from forks, in the repository's settings.
  gpu:
    if: vars.GPU_RUNNER == 'true' && github.event_name != 'pull_request'
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Install the toolchain of rust-toolchain.toml
        run: rustup toolchain install
      - run: .ci/gpu
