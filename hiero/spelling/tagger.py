"""Recurrent networks that see the whole word, as a k-best feature."""

import math
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from hiero.features import KBestFeature, TrainingData
from hiero.forest.candidates import Candidates
from hiero.parallel import ordered_map, progress
from hiero.spelling.chunks import Chunker, Keys, numbers_of
from hiero.spelling.learning import learn
from hiero.spelling.network import Network, Weights, shapes
from hiero.store import Parts, check_array
from hiero.text.corpus import Corpus
from hiero.text.vocabulary import Vocabulary

# The rarest chunks share label 0: those seen once, and then as many as make up this share of the text.
_RARE_SHARE = 0.002
_MOST_LABELS = 1000
# A network reads this many times the root of the text's number of tokens, within two limits.
_READING_FACTOR = 4000
_MOST_READ = 1_500_000
_MOST_PASSES = 30


@dataclass(frozen=True, eq=False)
class Tagger(KBestFeature):
    """How likely each letter is to give its chunk of the output, in the light of the whole word."""

    name = "tagger"
    weights = {"TaggerForward": 0.7, "TaggerBackward": 0.7, "RareChunks": -1.0}
    descriptions: ClassVar = {
        "TaggerForward": ("Whole word", "How well each letter's output suits the whole word and the output before it."),
        "TaggerBackward": ("Whole word, backwards", "How well it suits the whole word and the output after it."),
        "RareChunks": ("Rare outputs", "Letters whose output is one that training hardly has."),
    }
    is_slow = is_slow_to_train = True

    chunker: Chunker
    labels: Keys  # the chunks that have one, sorted
    networks: tuple[Network, ...]

    @classmethod
    def train(cls, data: TrainingData, networks: int = 2, passes: float | None = None) -> Self:
        """Each network learns on one thread, from a seed of its own. By default, less text gets more passes."""
        from threadpoolctl import threadpool_limits

        if not (isinstance(networks, int) and networks > 0):
            raise cls.error(f"needs at least 1 network, not {networks}")
        if passes is not None and not (isinstance(passes, int | float) and 0 < passes < math.inf):
            raise cls.error(f"needs a number of passes above 0, not {passes}")
        chunker = Chunker.train(data.pairs.source, data.pairs.target)
        cut = chunker.cut(data.pairs.source, data.pairs.target)
        labels, size = _common(cut.chunks), len(cut.tokens)
        tokens, wanted = cut.tokens.astype(np.intp) + 1, numbers_of(cut.chunks, labels)
        usual_passes = min(_READING_FACTOR / math.sqrt(size), _MOST_READ / size, _MOST_PASSES)

        def trained(random: np.random.Generator) -> Network:
            network = Network.untrained(len(chunker.source_tokens) + 1, len(labels) + 1, random)
            learn(network, tokens, wanted, cut.offsets, passes or usual_passes, random)
            return network

        with threadpool_limits(1, "blas"):
            each = ordered_map(trained, np.random.default_rng(data.seed).spawn(networks), data.threads)
            return cls(chunker, labels, tuple(progress(each, "training taggers", networks)))

    def values(self, candidates: Candidates, /) -> NDArray[np.floating]:
        if not candidates.source:
            return np.zeros((len(candidates), len(self.names)))
        cut, length = self.chunker.cut_candidates(candidates), len(candidates.source)
        tokens = cut.tokens[:length].astype(np.intp) + 1
        labels = numbers_of(cut.chunks, self.labels).reshape(-1, length)
        scores = np.mean([network.reader.log_probabilities(tokens, labels) for network in self.networks], axis=0)
        return np.column_stack([*scores / math.log(10), np.count_nonzero(labels == 0, axis=1)])

    def token_number(self, token: str) -> int:
        return self.chunker.source_tokens.find(token) + 1

    def labels_of(self, chunks: Corpus) -> list[int]:
        """Of a chunk in each sentence."""
        sources = Corpus(Vocabulary([""]), np.zeros(len(chunks), np.int32), np.arange(len(chunks) + 1))
        labels: list[int] = numbers_of(self.chunker.cut(sources, chunks).chunks, self.labels).tolist()
        return labels

    def to_parts(self) -> Parts:
        networks = [list(network.weights) for network in self.networks]
        return {"chunker": self.chunker.to_parts(), "labels": self.labels, "networks": networks}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        chunker, labels = Chunker.from_parts(parts["chunker"]), parts["labels"]
        check_array("the tagger's labels", labels, np.uint64, None)
        wanted = shapes(len(chunker.source_tokens) + 1, len(labels) + 1)
        if not parts["networks"] or any([array.shape for array in arrays] != wanted for arrays in parts["networks"]):
            raise cls.error("has arrays whose shapes do not suit its tokens and labels")
        return cls(chunker, labels, tuple(Network(Weights(*arrays)) for arrays in parts["networks"]))


def _common(chunks: Keys) -> Keys:
    distinct, counts = np.unique(chunks, return_counts=True)
    order = np.argsort(counts, kind="stable")
    kept = order[(counts[order] > 1) & (np.cumsum(counts[order]) > _RARE_SHARE * len(chunks))]
    return np.sort(distinct[kept[-_MOST_LABELS:]])
