"""From a parse to a forest, under the weights and the language models."""
