"""The lexicalised reordering model of phrase-based search."""
