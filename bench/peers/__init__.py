"""Times gcn_bench beside PyTorch Geometric and hand-tuned PyTorch. See docs/benchmarks.md."""
