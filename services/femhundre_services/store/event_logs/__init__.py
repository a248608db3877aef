"""A log for each score pad and each tournament, with a pure decider above it."""
