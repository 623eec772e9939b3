- id: samepy-check
  name: samepy check
  description: Find the ways in which a CMake project can end up with the wrong Python.
  entry: samepy check --force-exclude
  language: python
  types: [text]
  # Each run reads the whole project, so one run for all files is the quickest.
  require_serial: true

- id: samepy-check-installed
  name: samepy check
  description: The same, with the samepy on PATH. Installed from a wheel, it needs no Rust.
  entry: samepy check --force-exclude
  language: system
  types: [text]
  require_serial: true
