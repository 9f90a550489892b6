"""Learning rules from word-aligned text: all at once, or for one sentence at a time from an index."""
