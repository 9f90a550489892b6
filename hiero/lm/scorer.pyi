from collections.abc import Iterable

from hiero.lm.model import LanguageModel

def score_words(model: LanguageModel, words: Iterable[str]) -> float: ...
