"""Turns spec/ into everything that repeats per op, dtype or language."""
