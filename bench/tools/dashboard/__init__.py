"""A static site of every recorded run: history.py works out what site/ shows."""
