"""A trained aligner, which links the words of any sentence pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hiero import memory, store
from hiero.align._inference import Inference
from hiero.align.biparse import Itg
from hiero.align.lexicon import Language, Lexicon
from hiero.align.links import Alignment, Block, Link
from hiero.align.models import MAX_LENGTH, MODELS, Model
from hiero.align.settings import METHODS, Decoding, Training
from hiero.align.symmetrize import symmetrize
from hiero.errors import HieroError
from hiero.parallel import ordered_map
from hiero.store import Parts
from hiero.text.corpus import Corpus, offsets_of
from hiero.text.files import FilePath

_KIND = "aligner"
_CELLS_PER_SHARD = 1 << 20


@dataclass(frozen=True, eq=False)
class Bitext:
    """Sentence pairs in the terms of a lexicon. Lists have an item for the source and one for the target."""

    corpora: list[Corpus]
    numbers: list[NDArray[np.int32]]  # from `Language.number`
    cells: NDArray[np.int64]  # the word pairs in each sentence pair; 0 if it cannot be aligned

    @classmethod
    def of(cls, source: Corpus, target: Corpus, languages: list[Language]) -> Self:
        if len(source) != len(target):
            raise HieroError(f"there are {len(source)} source sentences but {len(target)} target sentences")
        cells = source.lengths * target.lengths * (np.maximum(source.lengths, target.lengths) <= MAX_LENGTH)
        numbers = [languages[0].number(source.vocabulary), languages[1].number(target.vocabulary)]
        return cls([source, target], numbers, cells)

    def shards(self, pairs: NDArray[np.int64]) -> list[NDArray[np.int64]]:
        """Cut pairs into runs of about equal work. The cuts, and so the rounding, depend on the text alone."""
        shard = np.cumsum(self.cells[pairs]) // _CELLS_PER_SHARD
        return np.split(pairs, np.flatnonzero(np.diff(shard)) + 1)

    def inference(self, lexicon: Lexicon, model: Model) -> Inference:
        words = [lexicon.describe(side, numbers) for side, numbers in enumerate(self.numbers)]
        return Inference(model, lexicon.words.scores, lexicon.stems.scores, self.corpora, words)

    def to_parts(self) -> Parts:
        return vars(self) | {"corpora": [corpus.to_parts() for corpus in self.corpora]}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        return cls([Corpus.from_parts(corpus) for corpus in parts["corpora"]], parts["numbers"], parts["cells"])


@dataclass(frozen=True, eq=False)
class Aligner:
    """Made by `hiero.align.train.train_aligner`. It never changes, so threads may share it."""

    training: Training
    languages: list[Language]
    lexicon: Lexicon
    model: Model
    decoding: Decoding

    def align(self, source: Corpus, target: Corpus, threads: int | None = None) -> Alignment:
        """Align tokenised text. A pair with an empty side, or one over `MAX_LENGTH` words, gets no links."""
        bitext = Bitext.of(source, target, self.languages)
        inference = bitext.inference(self.lexicon, self.model)

        def decode(pairs: NDArray[np.int64]) -> Block:
            sides = inference.decode(pairs, self.decoding.threshold)
            forward, backward = (Alignment.from_blocks([side]) for side in sides)
            both = symmetrize(forward, backward, self.decoding.symmetrize)
            return both.links, np.diff(both.offsets)

        lengths = []

        def links() -> Iterator[NDArray[np.int32]]:
            for some_links, counts in ordered_map(decode, bitext.shards(np.arange(len(source))), threads):
                memory.release()
                lengths.append(counts)
                yield some_links

        return Alignment(memory.joined(links(), np.int32).reshape(-1, 2), offsets_of(np.concatenate(lengths)))

    def align_pair(self, source: Sequence[str], target: Sequence[str]) -> list[Link]:
        """Align one pair of sentences, each given as its tokens."""
        corpora = [Corpus.from_lines([" ".join(tokens)]) for tokens in (source, target)]
        if [len(corpus.words) for corpus in corpora] != [len(source), len(target)]:
            raise HieroError("give each sentence as a list of tokens, none empty and none with a space in it")
        return self.align(corpora[0], corpora[1], threads=1)[0]

    def save(self, folder: FilePath) -> None:
        store.save(folder, _KIND, self.to_parts())

    @classmethod
    def load(cls, folder: FilePath) -> Self:
        return cls.from_parts(store.load(folder, _KIND)[1])

    def to_parts(self) -> Parts:
        return {
            "training": asdict(self.training),
            "languages": [language.to_parts() for language in self.languages],
            "lexicon": self.lexicon.to_parts(),
            "model": self.model.weights,
            "decoding": asdict(self.decoding),
        }

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        training = Training(**parts["training"])
        method = METHODS[training.method]
        return cls(
            training,
            [Language.from_parts(language) for language in parts["languages"]],
            Lexicon.from_parts(parts["lexicon"]),
            (Itg if method.biparse else MODELS[method.model])(training.null_probability, parts["model"]),
            Decoding(**parts["decoding"]),
        )
