"""Scoring translations against references, and against each other."""
