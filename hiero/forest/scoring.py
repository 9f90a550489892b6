"""The model score: weights, language models, and the features that come from no rule."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from hiero.lm.model import LanguageModel
from hiero.text.lattice import Lattice
from hiero.weights import Weights

LANGUAGE_MODEL = "LanguageModel"
WORD_PENALTY = "WordPenalty"
SOURCE_WORD_PENALTY = "SourceWordPenalty"
PER_WORD = -1 / math.log(10)  # what each word adds to its penalty


def unknown_words_feature(model_name: str) -> str:
    return f"{model_name}_OOV"


@dataclass(frozen=True)
class Scoring:
    weights: Weights
    models: Mapping[str, LanguageModel]  # by the names of their features

    def weight(self, feature: str) -> float:
        return self.weights.get(feature, 0.0)

    def arc_scores(self, lattice: Lattice) -> list[float]:
        """One for each arc, or none if all are 0."""
        per_word = PER_WORD * self.weight(SOURCE_WORD_PENALTY)
        if not per_word and lattice.is_plain:
            return []
        return [
            per_word * (arc.word is not None) + sum(self.weight(name) * value for name, value in arc.features.items())
            for arc in lattice.arcs
        ]

    @cached_property
    def unit(self) -> float:
        """The scale for beams. Estimates err by about the language models' weight; if tiny, lists still need width."""
        sizes = sorted(abs(weight) for weight in self.weights.values() if weight) or [1.0]
        return max(sum(abs(self.weight(name)) for name in self.models), sizes[len(sizes) // 2] / 2)
