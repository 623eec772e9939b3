# What takes too long for each push, and what can break with no change of ours.
name: Weekly
on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: The newest CMake
            command: SAMEPY_NEWEST_CMAKE=1 python3 scripts/test.py
          - name: Exhaustive tests
            command: python3 scripts/test.py -m exhaustive
          - name: Real projects
            command: python3 scripts/compare.py
          - name: Real projects, through the shim
            command: python3 scripts/compare.py --shim --no-build
    runs-on: ubuntu-latest
    # The tests need Debian's own Python and packages.
    container: rust:1.95-bookworm
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory "$PWD"
      - uses: Swatinem/rust-cache@v2
      - run: ${{ matrix.command }}
