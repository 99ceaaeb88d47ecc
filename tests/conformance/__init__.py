"""Every op against PyTorch and NumPy, on drawn calls. See docs/accuracy.md."""
