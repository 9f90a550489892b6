"""A score taken apart: by rule and feature, or against another translation's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hiero.explain._parts import edge_features, word_features
from hiero.forest.derivation import Translation
from hiero.forest.drawing import Node
from hiero.forest.forest import Forest
from hiero.forest.scoring import PER_WORD, WORD_PENALTY, Scoring, unknown_words_feature

NEGLIGIBLE = 1e-4  # the search adds in single precision


class Share(NamedTuple):
    feature: str
    value: float
    weight: float

    @property
    def score(self) -> float:
        return self.value * self.weight


def total(shares: Sequence[Share]) -> float:
    return sum(share.score for share in shares)


def shares_of(values: Mapping[str, float], scoring: Scoring) -> list[Share]:
    """Those that count, the weightiest first."""
    shares = [
        Share(name, value, scoring.weight(name)) for name, value in values.items() if value * scoring.weight(name)
    ]
    return sorted(shares, key=lambda share: (-abs(share.score), share.feature))


def differences(other: Translation, given: Translation, scoring: Scoring) -> list[Share]:
    """What each feature gains or loses by going from the given translation to the other."""
    names = {*other.features, *given.features}
    changes = {name: other.features.get(name, 0) - given.features.get(name, 0) for name in names}
    return [share for share in shares_of(changes, scoring) if abs(share.score) > NEGLIGIBLE]


def apportion(forest: Forest, nodes: Sequence[Node], words: Sequence[str]) -> tuple[list[list[Share]], list[Share]]:
    """Each node's shares of the score, and those of the sentence's end.

    A rule answers for the words that it writes: for their number, and for how likely each is after those before it.
    """
    groups = [[edge for tree in node.trees for edge in tree.edges] for node in nodes]
    names, table = edge_features(forest.graph, groups)
    rows = [defaultdict(float, zip(names, row, strict=True)) for row in table.tolist()]
    writers = {place: row for node, row in zip(nodes, rows, strict=True) for place in node.outputs}
    for row in writers.values():
        row[WORD_PENALTY] += PER_WORD
    ending = writers[len(words)] = defaultdict(float)
    for name, model in forest.scoring.models.items():
        for place, (probability, unknown) in enumerate(word_features(model, words)):
            writers[place][name] += probability
            writers[place][unknown_words_feature(name)] += unknown
    return [shares_of(row, forest.scoring) for row in rows], shares_of(ending, forest.scoring)
