"""A second score for each translation of a k-best list, and the list in its order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hiero.align.aligner import Aligner
from hiero.align.links import AlignedCorpus
from hiero.forest.nbest import NBest
from hiero.parallel import ordered_map, progress
from hiero.rerank.events import VIEWS, Pairs, common_words
from hiero.rerank.predictor import Predictor
from hiero.store import Parts
from hiero.text.clean import MAX_LENGTH, select
from hiero.text.corpus import Corpus
from hiero.text.vocabulary import Vocabulary
from hiero.weights import Weights

# In the order of VIEWS: each predictor's correction, and then its share.
DEFAULT_WEIGHTS = {
    "Forward": 0.35,
    "ForwardShare": 0.15,
    "Backward": 0.4,
    "BackwardShare": 0.15,
    "Choice": 0.7,
    "ChoiceShare": 0.2,
    "Jump": 0.4,
    "JumpShare": 0.05,
}

MOST_WORDS = 6_000_000  # of target text, over all passes; `hiero train` samples a longer text down to this
_MOST_PASSES = 3


@dataclass(frozen=True, eq=False)
class Reranker:
    """It never changes, and any number of threads may share it."""

    source_words: Vocabulary
    target_words: Vocabulary
    predictors: Sequence[Predictor]
    # Added to the decoder's weights, so the decoder's features may have one too.
    weights: Weights = field(default_factory=DEFAULT_WEIGHTS.copy)

    @classmethod
    def train(cls, corpus: AlignedCorpus, seed: int = 1, threads: int | None = None) -> Self:
        """The links should come from the aligner that `describe` will be given."""
        words = common_words(corpus.source), common_words(corpus.target)
        pairs = Pairs.of(corpus, *words)
        passes = min(max(MOST_WORDS // max(len(corpus.target.words), 1), 1), _MOST_PASSES)
        jobs = zip(VIEWS.values(), np.random.default_rng(seed).spawn(len(VIEWS)), strict=True)
        trained = ordered_map(lambda job: Predictor.train(job[0](pairs), passes, job[1]), jobs, threads)
        return cls(*words, list(progress(trained, "training networks", len(VIEWS))))

    def describe(self, nbest: NBest, source: Sequence[str], aligner: Aligner) -> NBest:
        """The list with the networks' features too, unless the source is longer than a training sentence may be."""
        if len(nbest) < 2 or len(source) > MAX_LENGTH:
            return nbest
        sides = select(Corpus.from_lines([" ".join(source)]), np.zeros(len(nbest), int)), Corpus.from_lines(nbest.texts)
        pairs = Pairs.of(AlignedCorpus(*sides, aligner.align(*sides, threads=1)), self.source_words, self.target_words)
        columns: list[NDArray[np.float64]] = []
        for view, predictor in zip(VIEWS.values(), self.predictors, strict=True):
            events = view(pairs)
            columns += map(events.sum_by_pair, predictor.scores(events))
        features = np.column_stack([nbest.features, *columns])
        return replace(nbest, feature_names=[*nbest.feature_names, *DEFAULT_WEIGHTS], features=features)

    def rerank(self, nbest: NBest, source: Sequence[str], aligner: Aligner) -> NBest:
        described = self.describe(nbest, source, aligner)
        return nbest if described is nbest else reweighted(described, self.weights)

    def to_parts(self) -> Parts:
        return {
            "words": [self.source_words.to_parts(), self.target_words.to_parts()],
            "predictors": [predictor.to_parts() for predictor in self.predictors],
            "weights": dict(self.weights),
        }

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        source_words, target_words = map(Vocabulary.from_parts, parts["words"])
        return cls(source_words, target_words, list(map(Predictor.from_parts, parts["predictors"])), parts["weights"])


def reweighted(nbest: NBest, additions: Mapping[str, float]) -> NBest:
    """The list, best first, once these are added to the weights that scored it."""
    scores = nbest.scores + (nbest.features * [additions.get(name, 0.0) for name in nbest.feature_names]).sum(axis=1)
    order = np.argsort(-scores, kind="stable")
    return NBest(
        [nbest.texts[row] for row in order.tolist()], nbest.feature_names, nbest.features[order], scores[order]
    )
