//! Source tree, flow model, rules, edits. Runs nothing.
