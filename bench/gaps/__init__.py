"""Times every feature through every interface, at two sizes. See docs/benchmarks.md."""
