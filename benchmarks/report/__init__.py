"""Runs the built benchmarks and reports on them. scripts/bench is the way in."""
