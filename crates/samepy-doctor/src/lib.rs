//! Judges a build directory, log, module or wheel. Changes nothing that it examines.
