"""The benchmark: its harness, workloads and tools. See docs/benchmarking.md."""
