"""The features of extracted rules, with default weights for a language-model weight of 1. Logarithms are base 10."""

# _scoring.pyx computes them in this order.
DEFAULT_WEIGHTS: dict[str, float] = {
    "EgivenF": 0.6,
    "FgivenE": 0.4,
    "LexEgivenF": 0.3,
    "LexFgivenE": 0.3,
    "Coherence": 0.3,
    "PairCount": 0.1,
    "SourceCount": -0.1,
    "SingletonPair": -0.1,
    "SingletonSource": -0.1,
    "UnalignedF": 0.0,
    "UnalignedE": 0.0,
    "Gaps0": 0.0,
    "Gaps1": -0.1,
    "Gaps2": -0.2,
    "Swap": -0.2,
    "Added": 0.5,
    "Recalled": 100.0,
}
