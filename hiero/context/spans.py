"""What the source words around a span say about how it is translated. _points.pxd has the models."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from hiero._chart import Chart
from hiero.context._scoring import Points
from hiero.grammar.builtin import PHRASE_LABEL
from hiero.grammar.grammar import Grammar
from hiero.grammar.rule import Gap, Rule
from hiero.store import Parts
from hiero.text.vocabulary import Vocabulary

STRAIGHT, INVERTED = "Straight", "Inverted"  # these count joins
# Each of these is a sum of log10 probabilities:
PHRASE = "SpanIsPhrase"  # that the span of a rule is translated as one piece
CUT = "MonotoneCut"  # that no word crosses the point of a glue step
ORDER = "BlockOrder"  # that two blocks keep or change places, as their join says (Xiong, Liu and Lin 2006)


@dataclass(frozen=True, eq=False)
class SpanModel:
    """Made by `hiero.context.train.train_span_model`. It never changes, so threads may share it."""

    kind: ClassVar[str] = "spans"

    words: Vocabulary
    tokens: NDArray[np.int32]  # a row of number and class for each word, and a last one for all other words
    rows: NDArray[np.float32]
    lengths: NDArray[np.float32]
    block_order: bool  # whether the system has straight and inverted joins to score

    @property
    def features(self) -> tuple[str, ...]:
        return (PHRASE, CUT, ORDER) if self.block_order else (PHRASE, CUT)

    def edge_features(self, chart: Chart) -> NDArray[np.float32]:
        arcs = [arc for arc in chart.lattice.arcs if arc.word is not None]
        tokens = self.tokens.take([self.words.find(arc.word or "") for arc in arcs], axis=0)
        orders = [_order_of(grammar) if self.block_order else 0 for grammar in chart.grammars]
        points = Points(self.rows, self.lengths, chart.lattice.final, arcs, tokens)
        return points.edge_features(chart, len(self.features), orders)

    def to_parts(self) -> Parts:
        return vars(self) | {"words": self.words.to_parts()}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        words = Vocabulary.from_parts(parts["words"])
        return cls(words, parts["tokens"], parts["rows"], parts["lengths"], parts["block_order"])


def join_grammars() -> list[Grammar]:
    """The straight and the inverted rule, each in a grammar of its own, which is how a chart can tell them apart."""
    blocks = Gap(PHRASE_LABEL, 1), Gap(PHRASE_LABEL, 2)
    orders = (blocks, STRAIGHT), (blocks[::-1], INVERTED)
    return [Grammar.from_rules([Rule(PHRASE_LABEL, blocks, target, {name: 1})]) for target, name in orders]


def _order_of(grammar: Grammar) -> int:
    if len(grammar) != 1 or len(grammar.words) or len((rule := grammar[0]).source) != 2:
        return 0
    return -1 if rule.source == rule.target else 1
