"""The checks, and the GPU gate."""
