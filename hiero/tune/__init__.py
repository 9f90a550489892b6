"""Learning feature weights from k-best lists. Nothing here knows how the lists are made."""
