"""Benchmarks that run the built programs. See docs/benchmarks.md."""
