"""Synchronous grammars: their store and their text format."""
