"""The features of extracted rules, with default weights for a language-model weight of 1. Logarithms are base 10."""

RECALLED = "Recalled"

# _scoring.pyx computes them in this order.
_EXTRACTED = {
    "EgivenF": 1.45,
    "FgivenE": 0.55,
    "LexEgivenF": 0.2,
    "LexFgivenE": 0.35,
    "Coherence": 0.9,
    "PairCount": 0.05,
    "SourceCount": -0.15,
    "SingletonPair": -0.2,
    "SingletonSource": -0.7,
    "UnalignedF": 0.3,
    "UnalignedE": 0.25,
    "Gaps0": 0.0,
    "Gaps1": -0.15,
    "Gaps2": -0.4,
    "Swap": -0.1,
}
# Only rules from pairs that were added to an index have these.
_ADDED = {"Added": 0.0, RECALLED: 1.0}

OFFLINE_FEATURES = tuple(_EXTRACTED)
DEFAULT_WEIGHTS: dict[str, float] = _EXTRACTED | _ADDED
