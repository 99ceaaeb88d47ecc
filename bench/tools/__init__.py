"""Commands that make, compare and publish records."""
