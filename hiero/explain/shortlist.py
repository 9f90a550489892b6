"""The translations that a choice was made among, and what the reranker thought of them."""

from hiero.explain.shares import NEGLIGIBLE, Share, differences
from hiero.forest.derivation import Translation
from hiero.forest.forest import Forest
from hiero.forest.scoring import Scoring
from hiero.translator import Translator


class Shortlist:
    def __init__(self, translator: Translator, forest: Forest) -> None:
        found = forest.nbest(translator.mbr.kbest or 1, unique=True)
        reranked = translator.rerank(forest, found)
        self._decoder_scores: dict[str, float] = dict(zip(found.texts, found.scores.tolist(), strict=True))
        self._reranked = {
            text: Translation(text, score, dict(zip(reranked.feature_names, row, strict=True)))
            for text, score, row in zip(
                reranked.texts, reranked.scores.tolist(), reranked.features.tolist(), strict=True
            )
        }
        additions = translator.reranker.weights if translator.reranker and reranked is not found else {}
        self._additions = Scoring(additions, {})

    def has(self, derivation: Translation) -> bool:
        """Whether its text is listed, with as good a score."""
        return self._decoder_scores.get(derivation.text, -float("inf")) > derivation.score - NEGLIGIBLE

    def outscores(self, given: Translation) -> bool:
        """Whether another has a higher score, with the reranker's part in it."""
        return max(each.score for each in self._reranked.values()) > self._reranked[given.text].score + NEGLIGIBLE

    def reranking(self, other: Translation, given: Translation) -> list[Share]:
        """What the reranker adds to the other's lead; nothing unless both are listed."""
        if not {other.text, given.text} <= self._reranked.keys():
            return []
        return differences(self._reranked[other.text], self._reranked[given.text], self._additions)
