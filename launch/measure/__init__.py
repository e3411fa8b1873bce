"""The command that measures and benchmarks by name."""
