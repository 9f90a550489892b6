"""The features of extracted rules, with default weights for a language-model weight of 1. Logarithms are base 10."""

RECALLED = "Recalled"

# _scoring.pyx computes them in this order.
_EXTRACTED = {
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
}
# Only pairs that are added to an index have these, so tuning must leave their weights positive.
_ADDED = {"Added": 0.5, RECALLED: 1.0}

OFFLINE_FEATURES = tuple(_EXTRACTED)
DEFAULT_WEIGHTS: dict[str, float] = _EXTRACTED | _ADDED
