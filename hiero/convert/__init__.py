"""Models of Moses and Joshua, read and written so that derivations keep their scores."""
