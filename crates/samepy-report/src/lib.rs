//! Findings, edits and one renderer a format. Knows neither Python nor CMake.
