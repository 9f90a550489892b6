"""What the source words around a span say about how it is translated. _points.pxd has the models."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from hiero.context._scoring import LENGTHS_SHAPE, Points
from hiero.features import SpanFeature, TrainingData
from hiero.features.builtin import INVERTED, STRAIGHT
from hiero.features.views import Spans
from hiero.grammar.builtin import PHRASE_LABEL
from hiero.grammar.grammar import Grammar
from hiero.grammar.rule import Gap, Rule
from hiero.store import check_array
from hiero.text.vocabulary import Vocabulary

# Each of these is a sum of log10 probabilities:
PHRASE = "SpanIsPhrase"  # that the span of a rule is translated as one piece
CUT = "MonotoneCut"  # that no word crosses the point of a glue step
ORDER = "BlockOrder"  # that two blocks keep or change places, as their join says (Xiong, Liu and Lin 2006)


@dataclass(frozen=True, eq=False)
class SpanModel(SpanFeature):
    """Logistic regression on the source words around a span's ends."""

    name = "spans"
    weights = {PHRASE: 1.5, CUT: 2.0, ORDER: 2.0}
    descriptions: ClassVar = {
        PHRASE: ("Natural pieces", "How likely each rule's stretch of the input is to be translated as one piece."),
        CUT: ("Natural breaks", "How likely it is that no word crosses each point where pieces are joined."),
        ORDER: ("Order of blocks", "How likely two blocks are to keep or change places, as they do here."),
    }
    shapes: ClassVar = {"tokens": ("words", 2), "rows": ("rows", LENGTHS_SHAPE[1]), "lengths": LENGTHS_SHAPE}

    words: Vocabulary
    tokens: NDArray[np.int32]  # a row of number and class for each word, and a last one for all other words
    rows: NDArray[np.int8 | np.float32]  # bytes that count in steps; format 1 has the weights themselves
    lengths: NDArray[np.float32]
    block_order: bool  # whether the system has straight and inverted joins to score
    step: float = 1.0

    @property
    def names(self) -> tuple[str, ...]:
        return (PHRASE, CUT, ORDER) if self.block_order else (PHRASE, CUT)

    @classmethod
    def train(cls, data: TrainingData, block_order: bool = False) -> "SpanModel":
        from hiero.context.train import train_span_model  # translating needs none of what it imports

        return train_span_model(data.pairs, block_order, data.seed)

    def check(self) -> None:
        super().check()
        row_type = np.int8 if self.rows.dtype == np.int8 else np.float32
        for name, dtype in (("tokens", np.int32), ("rows", row_type), ("lengths", np.float32)):
            check_array(f"the span model's {name}", getattr(self, name), dtype, None, None)
        if len(self.tokens) != len(self.words) + 1 or not len(self.rows):
            raise self.error(f"has {len(self.tokens)} tokens and {len(self.rows)} rows for {len(self.words)} words")

    def values(self, spans: Spans) -> NDArray[np.float32]:
        chart = spans.chart
        arcs, words = chart.lattice.without_blanks()
        tokens = self.tokens.take(list(map(self.words.find, words)), axis=0)
        orders = list(map(_order_of, chart.grammars)) if self.block_order else [0] * len(chart.grammars)
        points = Points(self.rows, self.step, self.lengths, chart.lattice.final, arcs, tokens)
        return points.edge_features(chart, len(self.names), orders)


def join_grammars() -> list[Grammar]:
    """The straight and the inverted rule, each in a grammar of its own, which is how a chart can tell them apart."""
    blocks = Gap(PHRASE_LABEL, 1), Gap(PHRASE_LABEL, 2)
    orders = (blocks, STRAIGHT), (blocks[::-1], INVERTED)
    return [Grammar.from_rules([Rule(PHRASE_LABEL, blocks, target, {name: 1})]) for target, name in orders]


def _order_of(grammar: Grammar) -> int:
    if len(grammar) != 1 or len(grammar.words) or len((rule := grammar[0]).source) != 2:
        return 0
    return -1 if rule.source == rule.target else 1
