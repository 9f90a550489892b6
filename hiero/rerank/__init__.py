"""Scoring whole translations again, with small neural networks that are too slow for the search."""
