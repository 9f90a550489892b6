"""Models that score a rule by where in the input it is used."""
