"""N-gram language models: estimating, reading and scoring."""
