"""Choosing a forest's translation: k-best features, and then the best score or the least risk."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hiero.align.aligner import Aligner
from hiero.align.links import Link
from hiero.errors import HieroError
from hiero.evaluate.mbr import MinimumRisk
from hiero.evaluate.objectives import find_metric
from hiero.evaluate.references import References
from hiero.evaluate.risk import minimum_risk, posteriors
from hiero.features import KBestFeature, feature_from_parts, feature_to_parts
from hiero.forest.candidates import NO_NEIGHBOURS, Candidates, Neighbours
from hiero.forest.forest import Forest
from hiero.forest.nbest import NBest
from hiero.parallel import ordered_map
from hiero.rerank.lists import rescored, with_columns
from hiero.rerank.reranker import Reranker
from hiero.store import Parts
from hiero.text.clean import MAX_LENGTH
from hiero.text.files import split_tokens
from hiero.tune.settings import TuningSettings
from hiero.weights import Weights, check_weights

if TYPE_CHECKING:
    from hiero.decoder import Decoder, Sentence


@dataclass(eq=False)
class Selection:
    """Distinct translations: the chosen one, and then the others by their scores."""

    words: list[str]  # the chosen tokens
    links: list[Link]  # the chosen derivation's, from input places to output words
    size: int
    listing: Callable[[], Candidates]  # most callers want no more than the chosen one
    mbr: MinimumRisk
    weights: Weights  # what was added to the decoder's to give the scores

    @property
    def text(self) -> str:
        """The chosen tokens, joined by spaces."""
        return " ".join(self.words)

    @cached_property
    def candidates(self) -> Candidates:
        """With the k-best features' values, and the scores that they led to."""
        return self.listing()

    @cached_property
    def probabilities(self) -> NDArray[np.float64]:
        """They add up to 1. By least risk, the chosen one's need not be the highest."""
        return posteriors(self.candidates.nbest, self.mbr.scale)

    @cached_property
    def expected_scores(self) -> NDArray[np.float64]:
        """Each one's score against the list as a whole, by the metric of least risk."""
        return find_metric(self.mbr.metric).expected_scores(self.candidates.texts, self.probabilities)


class TunedSelector(NamedTuple):
    selector: "Selector"
    score: float  # of its choices on the text that it was tuned on
    plain_score: float  # of the choices that it would make without its features


@dataclass(frozen=True, eq=False)
class Selector:
    """It never changes, and any number of threads may share it."""

    mbr: MinimumRisk = field(default_factory=MinimumRisk)
    features: Sequence[KBestFeature] = ()
    # Added to the decoder's, so the decoder's features may have one too. Without one, a feature has its own.
    weights: Weights = field(default_factory=dict)
    kbest: int = 50  # translations that the features score when `mbr.kbest` is 0
    aligner: Aligner | None = None  # gives the features its links in place of the derivations' own

    def __post_init__(self) -> None:
        replace(self.mbr, kbest=self.kbest)  # checks its range
        names = [name for feature in self.features for name in feature.names]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise HieroError(f"two k-best features have a value named '{repeated[0]}'")
        own = {name: weight for feature in self.features for name, weight in feature.weights.items()}
        object.__setattr__(self, "weights", {**own, **self.weights})
        check_weights(self.weights)

    @property
    def length(self) -> int:
        """Of the list that the choice is made from."""
        return self.mbr.kbest or (self.features and self.kbest) or 1

    @property
    def reranker(self) -> Reranker | None:
        """The neural feature, if there is one, with these weights."""
        return next((replace(each, weights=self.weights) for each in self.features if isinstance(each, Reranker)), None)

    def with_length(self, length: int) -> Self:
        """Choose among this many, in the same way; 0 takes the decoder's best."""
        by_risk = self.mbr.kbest or not self.features
        return replace(self, mbr=replace(self.mbr, kbest=length if by_risk else 0), kbest=length)

    def hurried(self, longest: int) -> Self:
        """Without its slow features or least risk, and with a list no longer than this."""
        features = [each for feature in self.features if (each := feature.hurried()) is not None]
        return replace(self, mbr=replace(self.mbr, kbest=0), features=features, kbest=min(self.length, longest))

    def choose(self, forest: Forest, source: Sequence[str] | None = None) -> str:
        """`select(forest).text` with less work; no tokens if the forest is empty."""
        if not (self._reranks and forest):
            return self.mbr.choose(forest)
        nbest = self._scored(self._candidates(forest, self.length, source))[0].nbest
        return nbest.texts[self._position(nbest)]

    def select(
        self,
        forest: Forest,
        least: int = 1,
        source: Sequence[str] | None = None,
        neighbours: Neighbours = NO_NEIGHBOURS,
    ) -> Selection:
        """List at least `least` translations, if there are that many; the choice does not depend on that number.

        `source` is what the features see in place of the forest's input, token for token.
        """
        if not forest:
            raise HieroError("there is no translation to choose from")
        listing = partial(self._candidates, forest, length := max(self.length, least), source, neighbours)
        return self.select_among(listing()) if length > 1 else Selection(*forest.best_words(), 1, listing, self.mbr, {})

    def select_among(self, candidates: Candidates) -> Selection:
        """From a list that is in the decoder's order, and not empty."""
        candidates, weights = self._scored(candidates)
        chosen = self._position(candidates.nbest) if len(candidates) > 1 else 0

        def listing() -> Candidates:
            order = np.argsort(-candidates.nbest.scores, kind="stable")
            return candidates.take([chosen, *order[order != chosen].tolist()])

        words, links = split_tokens(candidates.texts[chosen]), candidates.alignment[chosen]
        return Selection(words, links, len(candidates), listing, self.mbr, weights)

    def describe(self, candidates: Candidates) -> NBest:
        """The list with the features' values too, in the same order and with the same scores."""
        if self.aligner:
            links = self.aligner.align(candidates.pairs.source, candidates.target, threads=1)
            candidates = replace(candidates, alignment=links)
        nbest = candidates.nbest
        for feature in self.features:
            if shared := set(feature.names).intersection(nbest.feature_names):
                raise feature.error(f"names a value '{shared.pop()}', as one of the decoder's features does")
            nbest = with_columns(nbest, feature.names, feature.table(candidates))
        return nbest

    def tuned(
        self, decoder: "Decoder", sentences: Iterable["Sentence"], references: References, settings: TuningSettings
    ) -> TunedSelector:
        """Find the weights for a decoder that is tuned already. `references` are tokenised as its output is."""

        def listed(sentence: "Sentence") -> NBest:
            candidates = decoder.forest(sentence).candidates(self.length)
            return self.describe(candidates) if self._suits(candidates) else candidates.nbest

        return self.tuned_on(
            list(ordered_map(listed, sentences, settings.threads)), references, decoder.weights, settings
        )

    def tuned_on(
        self, lists: Sequence[NBest], references: References, decoder_weights: Weights, settings: TuningSettings
    ) -> TunedSelector:
        """`tuned`, given the lists that `describe` made."""
        from hiero.rerank.tuning import tune_reranker

        def score(weights: Weights) -> float:
            again = (rescored(nbest, weights) for nbest in lists)
            chosen = [nbest.texts[self._position(nbest)] if nbest else "" for nbest in again]
            return find_metric(settings.metric).corpus_score(chosen, references)

        weights = tune_reranker(lists, references, decoder_weights, settings, self.weights) if self.features else {}
        plain = score({})
        return TunedSelector(replace(self, weights=weights), score(weights) if weights else plain, plain)

    @property
    def _reranks(self) -> bool:
        return bool(self.features) and self.length > 1

    def _suits(self, candidates: Candidates) -> bool:
        """No feature was trained on a longer sentence, and its list differs in too few places to be worth the time."""
        return self._reranks and len(candidates) > 0 and len(candidates.source) <= MAX_LENGTH

    def _candidates(
        self, forest: Forest, count: int, source: Sequence[str] | None, neighbours: Neighbours = NO_NEIGHBOURS
    ) -> Candidates:
        candidates = forest.candidates(count)
        if source in (None, candidates.source) and neighbours == NO_NEIGHBOURS:
            return candidates
        return replace(candidates, source=candidates.source if source is None else source, neighbours=neighbours)

    def _scored(self, candidates: Candidates) -> tuple[Candidates, Weights]:
        if not self._suits(candidates):
            return candidates, {}
        return replace(candidates, nbest=rescored(self.describe(candidates), self.weights)), self.weights

    def _position(self, nbest: NBest) -> int:
        """In a list that is in the decoder's order."""
        scores = nbest.scores[: self.length]
        if not self.mbr.kbest:
            return int(scores.argmax())
        order = (-scores).argsort(kind="stable")
        ranked = NBest([nbest.texts[row] for row in order.tolist()], [], nbest.features[:0], scores[order])
        return int(order[minimum_risk(ranked, self.mbr.scale, self.mbr.metric)])

    def to_parts(self) -> Parts:
        """Without the aligner, which a model stores for other uses too."""
        return {
            "mbr": asdict(self.mbr),
            "features": [feature_to_parts(feature) for feature in self.features],
            "weights": dict(self.weights),
            "kbest": self.kbest,
            "aligns": self.aligner is not None,
        }

    @classmethod
    def from_parts(cls, parts: Parts, aligner: Aligner | None = None) -> Self:
        mbr = MinimumRisk(**parts["mbr"])
        if "features" not in parts:  # format 1 has one reranker at most, which was tuned on the aligner's links
            return (
                cls(mbr, [Reranker.from_parts(parts["reranker"])], aligner=aligner) if parts["reranker"] else cls(mbr)
            )
        features = [feature_from_parts(each) for each in parts["features"]]
        for feature in features:
            if not isinstance(feature, KBestFeature):
                raise feature.error("was stored as a k-best feature, but is not one now")
        kept = [feature for feature in features if isinstance(feature, KBestFeature)]
        return cls(mbr, kept, parts["weights"], parts["kbest"], aligner if parts["aligns"] else None)
