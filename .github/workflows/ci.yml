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
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  # The lab is for Linux, so these run the unit tests and the main job.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        id: wanted
        with:
          python-version: "3.11"
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: cargo test --workspace --locked
      - run: python -m pip install .
      - name: Build for the Python that is not first on PATH
        env:
          WANTED: ${{ steps.wanted.outputs.python-path }}
        run: |
          samepy list
          samepy cmake --python "$WANTED" -S examples/mixed -B build
          cmake --build build --config Release
          samepy doctor build
          cd build
          "$WANTED" -c "import mixed; assert mixed.headers.startswith('3.11.'), mixed.headers"
