"""The neural k-best feature."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from hiero.align.aligner import Aligner
from hiero.align.links import AlignedCorpus, Alignment
from hiero.features import KBestFeature, TrainingData
from hiero.forest.candidates import Candidates
from hiero.forest.nbest import NBest
from hiero.memory import threads_that_fit
from hiero.parallel import ordered_map, progress
from hiero.rerank._events import Walk, add_by_pair
from hiero.rerank.events import VIEWS, Pairs, common_words
from hiero.rerank.lists import reweighted, with_columns
from hiero.rerank.predictor import Predictor
from hiero.store import Parts
from hiero.text.clean import MAX_LENGTH, select
from hiero.text.corpus import Corpus
from hiero.text.vocabulary import Vocabulary
from hiero.weights import Weights

_TRAINED_VIEWS = "Backward", "Choice", "Jump", "Next", "Previous"
_VIEWS_OF_FORMAT_1 = "Forward", "Backward", "Choice", "Jump"
# Each predictor's correction, and then its share.
DEFAULT_WEIGHTS = {
    "Backward": 0.5,
    "BackwardShare": 0.2,
    "Choice": 1.0,
    "ChoiceShare": 0.25,
    "Jump": 0.6,
    "JumpShare": 0.05,
    "Next": 0.4,
    "NextShare": 0.15,
    "Previous": 0.5,
    "PreviousShare": 0.15,
}

MOST_WORDS = 6_000_000  # of target text, over all passes; a longer text is sampled down to this
_MOST_PASSES = 3
_BYTES_PER_WORD = 72  # to train one network, as measured


@dataclass(frozen=True, eq=False)
class Reranker(KBestFeature):
    """Small neural networks, which see more of both sentences than the search can afford."""

    name = "networks"
    is_slow_to_train = True
    descriptions: ClassVar = {
        "Forward": ("Word after word", "How much the words before it and its source favour each output word."),
        "ForwardShare": ("Usual word", "How often each output word goes with its source word (log probability)."),
        "Backward": ("Word before word", "How much the words after it and its source favour each output word."),
        "BackwardShare": ("Usual word, backwards", "How often each output word goes with its source word."),
        "Choice": ("Sense in context", "How much the words round each source word favour its translation."),
        "ChoiceShare": ("Usual sense", "How often each source word is translated so (log probability)."),
        "Jump": ("Order in context", "How much the nearby words favour each move through the source."),
        "JumpShare": ("Usual order", "How common each move through the source is (log probability)."),
        "Next": ("Next word", "How much the words before it and the coming source words favour each output word."),
        "NextShare": ("Usual next word", "How often each output word follows the word before it (log probability)."),
        "Previous": ("Word that leads up", "How much the six words after it favour each output word."),
        "PreviousShare": ("Usual word before", "How often each output word comes before the next (log probability)."),
    }

    source_words: Vocabulary
    target_words: Vocabulary
    predictors: Mapping[str, Predictor]  # by their views
    # Added to the decoder's weights, so the decoder's features may have one too.
    weights: Weights = field(default_factory=DEFAULT_WEIGHTS.copy)

    @cached_property
    def names(self) -> Sequence[str]:
        return [name for view in self.predictors for name in (view, f"{view}Share")]

    @classmethod
    def train(cls, data: TrainingData | AlignedCorpus, seed: int = 1, threads: int | None = None) -> Self:
        """On a sample, if there is much text. `seed` and `threads` are for bare pairs."""
        if isinstance(data, TrainingData):
            return cls.train(data.pairs, data.seed, data.threads)
        corpus = _sample(data, seed)
        size = _BYTES_PER_WORD * (len(corpus.source.words) + len(corpus.target.words))
        threads = threads_that_fit(size, threads, "training the networks")
        words = common_words(corpus.source), common_words(corpus.target)
        pairs = Pairs.of(corpus, *words)
        passes = min(max(MOST_WORDS // max(len(corpus.target.words), 1), 1), _MOST_PASSES)

        def trained(job: tuple[str, "np.random.Generator"]) -> Predictor:
            return Predictor.train(VIEWS[job[0]](Walk(*pairs)), passes, job[1])

        jobs = zip(_TRAINED_VIEWS, np.random.default_rng(seed).spawn(len(_TRAINED_VIEWS)), strict=True)
        predictors = progress(ordered_map(trained, jobs, threads), "training networks", len(_TRAINED_VIEWS))
        return cls(*words, dict(zip(_TRAINED_VIEWS, predictors, strict=True)))

    def values(self, candidates: Candidates, /) -> NDArray[np.float64]:
        return self._values(Pairs.of_list(candidates, self.source_words, self.target_words))

    def _values(self, pairs: Pairs) -> NDArray[np.float64]:
        walk, sums = Walk(*pairs, merges=True), np.zeros((len(pairs.alignment), 2 * len(self.predictors)))
        for number, (view, predictor) in enumerate(self.predictors.items()):
            events = VIEWS[view](walk)
            add_by_pair(events.numbers, events.pairs, *predictor.scores(events), sums, 2 * number)
        return sums

    def describe(self, nbest: NBest, source: Sequence[str], aligner: Aligner) -> NBest:
        """A list that has no links, with the networks' features too, unless the source is very long."""
        if len(nbest) < 2 or len(source) > MAX_LENGTH:
            return nbest
        sides = select(Corpus.from_lines([" ".join(source)]), np.zeros(len(nbest), int)), Corpus.from_lines(nbest.texts)
        pairs = Pairs.of(AlignedCorpus(*sides, aligner.align(*sides, threads=1)), self.source_words, self.target_words)
        return with_columns(nbest, self.names, self._values(pairs))

    def rerank(self, nbest: NBest, source: Sequence[str], aligner: Aligner) -> NBest:
        described = self.describe(nbest, source, aligner)
        return nbest if described is nbest else reweighted(described, self.weights)

    def to_parts(self) -> Parts:
        return {
            "words": [self.source_words.to_parts(), self.target_words.to_parts()],
            "predictors": {view: predictor.to_parts() for view, predictor in self.predictors.items()},
            "weights": dict(self.weights),
        }

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        source_words, target_words = map(Vocabulary.from_parts, parts["words"])
        stored = parts["predictors"]
        named = stored.items() if isinstance(stored, Mapping) else zip(_VIEWS_OF_FORMAT_1, stored, strict=False)
        predictors = {view: Predictor.from_parts(each) for view, each in named}
        return cls(source_words, target_words, predictors, parts["weights"])

    def check(self) -> None:
        """The networks trust the numbers of words, places and labels."""
        nothing = Corpus.from_lines([""])
        pairs = Pairs.of(
            AlignedCorpus(nothing, nothing, Alignment.from_pairs([[]])), self.source_words, self.target_words
        )
        fits = (view in VIEWS and each.fits(VIEWS[view](Walk(*pairs))) for view, each in self.predictors.items())
        if not (self.predictors and all(fits)):
            raise self.error("has arrays whose shapes do not suit its words")


def _sample(corpus: AlignedCorpus, seed: int) -> AlignedCorpus:
    if len(corpus.target.words) <= MOST_WORDS:
        return corpus
    shuffled = np.random.default_rng(seed).permutation(len(corpus))
    kept = np.sort(shuffled[np.cumsum(corpus.target.lengths[shuffled]) <= MOST_WORDS])
    return AlignedCorpus(select(corpus.source, kept), select(corpus.target, kept), corpus.alignment.select(kept))
