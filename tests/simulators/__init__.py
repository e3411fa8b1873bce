"""Seeded, made-up data for tests, measurements and benchmarks."""
