from typing import final

from hiero.extract._batch import Batch
from hiero.extract._scoring import Scorer
from hiero.grammar.grammar import GrammarBuilder
from hiero.text.vocabulary import Vocabulary

@final
class RuleWriter:
    def __init__(self, source_words: Vocabulary, target_words: Vocabulary) -> None: ...
    def add_batch(self, builder: GrammarBuilder, batch: Batch, scorer: Scorer) -> None: ...
