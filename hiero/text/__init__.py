"""Files, vocabularies, corpora and the preparation of raw text."""
