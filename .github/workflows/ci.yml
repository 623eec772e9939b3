name: CI
on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # The tests need Debian's own Python and packages.
    container: rust:1.95-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - run: |
          git config --global --add safe.directory "$PWD"
          rustup component add clippy rustfmt
      - uses: Swatinem/rust-cache@v2
      - uses: actions/cache@v6
        with:
          path: .lab
          key: lab-debian-${{ hashFiles('scripts/**', 'crates/samepy-cmake/versions.txt') }}
      - run: .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        # The oldest CMake has no build for Apple silicon.
        os: [windows-latest, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      PYTHONUTF8: "1"
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        id: python
        with:
          python-version: "3.12"
      - uses: Swatinem/rust-cache@v2
      - uses: actions/cache@v6
        with:
          path: .lab
          key: lab-${{ matrix.os }}-${{ steps.python.outputs.python-version }}-${{ hashFiles('scripts/**', 'crates/samepy-cmake/versions.txt') }}
      - run: python scripts/test.py

      # The lab builds with Ninja, and on Windows with MinGW. This takes the runner's own defaults.
      - name: Build with the default generator, for a Python that is not first on PATH
        if: ${{ !cancelled() }}
        shell: bash
        run: |
          target/release/samepy cmake --python .lab/venv/3.9 -S examples/mixed -B build
          cmake --build build --config Release
          target/release/samepy doctor build
          python=$(target/release/samepy find .lab/venv/3.9)
          cd build
          "$python" -c "import mixed; assert mixed.headers.startswith('3.9.'), mixed.headers"
