"""The model score: weights, language models, and the features that come from no rule."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from hiero.lm.model import LanguageModel
from hiero.text.lattice import Arc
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

    def arc_score(self, arc: Arc) -> float:
        own = sum(self.weight(name) * value for name, value in arc.features.items())
        return own if arc.word is None else own + PER_WORD * self.weight(SOURCE_WORD_PENALTY)
