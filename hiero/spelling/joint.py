"""N-gram models whose words are links: a source token with the chunk that it gives (Bisani and Ney 2008)."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hiero.features import KBestFeature, TrainingData
from hiero.forest.candidates import Candidates
from hiero.lm.model import LanguageModel
from hiero.spelling._sentences import score_rows
from hiero.spelling.chunks import Chunker, Chunks, Keys, numbers_of
from hiero.store import Parts
from hiero.text.corpus import Corpus, offsets_of
from hiero.text.vocabulary import Vocabulary


class Inventory(NamedTuple):
    """The links that a search may use, in the order of their source tokens, and then the likeliest first."""

    words: NDArray[np.int32]  # of the models
    tokens: NDArray[np.int32]
    chunks: list[str]  # their tokens, with a space after each
    scores: NDArray[np.float64]  # log10 probability of the chunk, given the token alone

    @classmethod
    def of(cls, cut: Chunks, words: NDArray[np.int32], target: Corpus) -> Self:
        places = np.unique(words, return_index=True)[1]
        places = places[cut.links[places] != 0]  # of pairs that could not be cut
        places = places[np.lexsort((-cut.scores[places], cut.tokens[places]))]
        pairs, given = np.searchsorted(cut.offsets, places, "right") - 1, offsets_of(cut.lengths.astype(np.int64))
        starts = target.offsets[pairs] + given[places] - given[cut.offsets[pairs]]
        spans = zip(starts.tolist(), (starts + cut.lengths[places]).tolist(), strict=True)
        tokens = [f"{token} " for token in target.vocabulary]
        chunks = ["".join(tokens[word] for word in target.words[start:end]) for start, end in spans]
        return cls(words[places], cut.tokens[places], chunks, cut.scores[places])


@dataclass(frozen=True, eq=False)
class JointNGrams(KBestFeature):
    """How likely the word's letters and what each gives are, as one sequence."""

    name = "joint-ngrams"
    weights = {"JointForward": 0.4, "JointBackward": 0.4, "JointAlone": 0.0}
    descriptions: ClassVar = {
        "JointForward": ("Letter pairs", "How likely each letter and its output are after those before them."),
        "JointBackward": ("Letter pairs, backwards", "How likely each letter and its output are before those after."),
        "JointAlone": ("Letter for letter", "How often each letter gives this output, whatever is round it."),
    }
    shapes: ClassVar = {"links": ("links",)}

    chunker: Chunker
    links: Keys  # sorted; the models' word for one is its place, from 1
    models: tuple[LanguageModel, ...]  # forwards and backwards
    inventory: Inventory
    searches: bool = False  # in place of the decoder, for speed

    @classmethod
    def train(cls, data: TrainingData, order: int = 7) -> Self:
        from hiero.lm.estimate import estimate

        chunker = Chunker.train(data.pairs.source, data.pairs.target)
        cut = chunker.cut(data.pairs.source, data.pairs.target)
        links = np.unique(cut.links)
        words, vocabulary = numbers_of(cut.links, links).astype(np.int32), _words(links)
        texts = (
            Corpus(vocabulary, words, cut.offsets),
            Corpus(vocabulary, words[::-1].copy(), len(words) - cut.offsets[::-1]),
        )
        models = tuple(LanguageModel.from_tables(estimate(text, order, threads=1)) for text in texts)
        return cls(chunker, links, models, Inventory.of(cut, words, data.pairs.target))

    def values(self, candidates: Candidates, /) -> NDArray[np.floating]:
        cut, shape = self.chunker.cut_candidates(candidates), (len(candidates), len(candidates.source))
        rows = numbers_of(cut.links, self.links).reshape(shape)
        ways = zip(self.models, self.word_numbers, (rows, rows[:, ::-1]), strict=True)
        scores = [score_rows(model, numbers[words]) for model, numbers, words in ways]
        return np.column_stack([*scores, cut.scores.reshape(shape).sum(axis=1)])

    @cached_property
    def word_numbers(self) -> list[NDArray[np.int32]]:
        return [model.word_numbers(_words(self.links)) for model in self.models]

    def to_parts(self) -> Parts:
        return {
            "chunker": self.chunker.to_parts(),
            "links": self.links,
            "models": [each.to_parts() for each in self.models],
            "inventory": self.inventory._asdict(),
            "searches": self.searches,
        }

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        forwards, backwards = map(LanguageModel.from_parts, parts["models"])
        chunker, inventory = Chunker.from_parts(parts["chunker"]), Inventory(**parts["inventory"])
        return cls(chunker, parts["links"], (forwards, backwards), inventory, parts["searches"])


def _words(links: Keys) -> Vocabulary:
    return Vocabulary(map(str, range(len(links) + 1)))
