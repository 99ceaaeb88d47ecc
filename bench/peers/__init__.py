"""Times other libraries beside Millrace. It needs PyTorch, which holds the data."""
