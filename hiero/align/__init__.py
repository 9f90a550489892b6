"""Word alignment: links, the models that learn them, and their evaluation."""
