"""A check against the non-words that target pieces can make."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from hiero.features import KBestFeature, TrainingData
from hiero.forest.candidates import Candidates
from hiero.lm.model import LanguageModel
from hiero.lm.scorer import score_words
from hiero.store import Parts
from hiero.text.corpus import sentence_sums
from hiero.text.subwords import as_whole_words
from hiero.text.vocabulary import Vocabulary

_PRUNE = 0, 0, 1  # nearly all trigrams of words that need pieces are seen once, and never again


@dataclass(frozen=True, eq=False)
class WholeWords(KBestFeature):
    """How likely a translation's words are once its pieces are joined."""

    name = "whole-words"
    weights = {"WordModel": 0.2, "NonWords": -1.0}
    descriptions: ClassVar = {
        "WordModel": ("Fluency of whole words", "How likely the output is as whole words (log probability)."),
        "NonWords": ("New words", "Words that neither the target text nor the input has."),
    }

    words: Vocabulary
    model: LanguageModel

    @classmethod
    def train(cls, data: TrainingData, order: int = 3) -> Self:
        from hiero.lm.estimate import compact_model, estimate

        text = as_whole_words(data.text)
        return cls(text.vocabulary, compact_model(estimate(text, order, prune=_PRUNE[:order], threads=data.threads)))

    def values(self, candidates: Candidates, /) -> NDArray[np.float64]:
        text, source = as_whole_words(candidates.target), set(candidates.source)
        is_new = np.array([word not in self.words and word not in source for word in text.vocabulary], np.int32)
        return np.column_stack([[score_words(self.model, sentence) for sentence in text], sentence_sums(text, is_new)])

    def to_parts(self) -> Parts:
        return {"words": self.words.to_parts(), "model": self.model.to_parts()}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        return cls(Vocabulary.from_parts(parts["words"]), LanguageModel.from_parts(parts["model"]))
