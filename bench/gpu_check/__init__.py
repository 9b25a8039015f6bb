"""The GPU check: tests, benchmarks and sanitizers, for a card that is there only briefly."""
