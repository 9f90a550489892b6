"""Word alignments as flat integer arrays."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hiero.align._links import format_block, parse_block
from hiero.errors import InputError
from hiero.store import Parts
from hiero.text.corpus import Corpus, last_filled, offsets_of, select_rows
from hiero.text.files import FilePath, common_length, read_blocks, write_bytes

Link = tuple[int, int]  # source position, target position; both from 0
# The links of a run of sentence pairs, and how many each pair has.
Block = tuple[NDArray[np.int32], NDArray[np.int64]]

_PAIRS_PER_BLOCK = 10_000


@dataclass(frozen=True, eq=False)
class Alignment:
    """Pair `i` has the links `links[offsets[i]:offsets[i + 1]]`: rows of (source, target), sorted, none twice."""

    links: NDArray[np.int32]
    offsets: NDArray[np.int64]

    @classmethod
    def read(cls, path: FilePath) -> Self:
        """Read lines such as `0-0 1-2`."""
        return cls.from_blocks(parse_block(block, path, line) for line, block in read_blocks(path))

    @classmethod
    def from_pairs(cls, pairs: Iterable[Iterable[Link]]) -> Self:
        """From the links of each sentence pair, in any order."""
        rows = [sorted(set(links)) for links in pairs]
        links = np.array([link for row in rows for link in row], np.int32).reshape(-1, 2)
        if (links < 0).any():
            raise ValueError("a link has a negative position")
        return cls(links, offsets_of(np.array([len(row) for row in rows], np.int64)))

    @classmethod
    def from_blocks(cls, blocks: Iterable[Block]) -> Self:
        empty = np.empty((0, 2), np.int32), np.empty(0, np.int64)
        links, lengths = (np.concatenate(column) for column in zip(empty, *blocks, strict=True))
        return cls(links, offsets_of(lengths))

    def write(self, path: FilePath) -> None:
        with write_bytes(path) as stream:
            stream.writelines(self.text_blocks())

    def text_blocks(self) -> Iterator[bytes]:
        for start in range(0, len(self), _PAIRS_PER_BLOCK):
            yield format_block(self.links, self.offsets[start : start + _PAIRS_PER_BLOCK + 1])

    def swapped(self) -> Self:
        """The same links with source and target exchanged."""
        pairs = np.repeat(np.arange(len(self)), np.diff(self.offsets))
        return type(self)(np.ascontiguousarray(self.links[np.lexsort((*self.links.T, pairs)), ::-1]), self.offsets)

    def select(self, pairs: NDArray[np.integer]) -> Self:
        """These pairs' links, in this order."""
        return type(self)(*select_rows(self.links, self.offsets, pairs))

    def head(self, count: int) -> Self:
        return type(self)(self.links[: self.offsets[count]], self.offsets[: count + 1])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, pair: int) -> list[Link]:
        pair = range(len(self))[pair]
        return [(i, j) for i, j in self.links[self.offsets[pair] : self.offsets[pair + 1]].tolist()]

    def __iter__(self) -> Iterator[list[Link]]:
        return (self[pair] for pair in range(len(self)))

    def to_parts(self) -> Parts:
        return {"links": self.links, "offsets": self.offsets}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        return cls(parts["links"], parts["offsets"])


@dataclass(frozen=True, eq=False)
class AlignedCorpus:
    """Sentence pairs with their links. `read` checks that they fit together; after the constructor, call `check`."""

    source: Corpus
    target: Corpus
    alignment: Alignment

    @classmethod
    def read(cls, source_path: FilePath, target_path: FilePath, alignment_path: FilePath) -> Self:
        source, target, alignment = Corpus.read(source_path), Corpus.read(target_path), Alignment.read(alignment_path)
        files = (source_path, source.offsets), (target_path, target.offsets), (alignment_path, alignment.offsets)
        length = common_length([(path, len(offsets) - 1, last_filled(offsets)) for path, offsets in files])
        corpus = cls(source.head(length), target.head(length), alignment.head(length))
        corpus.check(alignment_path)
        return corpus

    def check(self, name: FilePath = "the alignment") -> None:
        """Raise an `InputError` unless the three parts are equally long and every link lies inside its pair."""
        if not len(self.source) == len(self.target) == len(self.alignment):
            sizes = f"{len(self.source)} source and {len(self.target)} target sentences"
            raise InputError(name, None, f"it has {len(self.alignment)} lines for {sizes}")
        links, offsets = self.alignment.links, self.alignment.offsets
        outside = np.zeros(len(links), bool)
        for positions, side in zip(links.T, (self.source, self.target), strict=True):
            outside |= positions >= np.repeat(side.lengths.astype(np.int32), np.diff(offsets))
        if outside.any():
            link = int(outside.argmax())
            pair = int(np.searchsorted(offsets, link, "right")) - 1
            sizes = f"{self.source.lengths[pair]} source and {self.target.lengths[pair]} target words"
            cause = f"link {links[link, 0]}-{links[link, 1]} is out of range: the pair has {sizes}, counted from 0"
            raise InputError(name, pair + 1, cause)

    def __len__(self) -> int:
        return len(self.alignment)

    def to_parts(self) -> Parts:
        return {
            "source": self.source.to_parts(),
            "target": self.target.to_parts(),
            "alignment": self.alignment.to_parts(),
        }

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        source, target = Corpus.from_parts(parts["source"]), Corpus.from_parts(parts["target"])
        return cls(source, target, Alignment.from_parts(parts["alignment"]))
