"""Tokenised text as flat integer arrays."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hiero import memory
from hiero.store import Parts, check_array
from hiero.text._encode import encode_block
from hiero.text.files import FilePath, common_length, read_blocks
from hiero.text.vocabulary import Vocabulary

_ROWS_AT_ONCE = 20_000


def offsets_of(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where each of a run of rows starts, and where the last one ends."""
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(lengths)])


def select_rows(
    items: NDArray[np.int32], offsets: NDArray[np.int64], rows: NDArray[np.integer]
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """The items of these rows, in this order, and their offsets. Many go to a file if memory is limited."""
    starts = offsets[:-1][rows]
    lengths = offsets[1:][rows] - starts
    new_offsets = offsets_of(lengths)

    def run(first: int) -> NDArray[np.int32]:
        some = slice(first, first + _ROWS_AT_ONCE)
        places = np.repeat(starts[some] - new_offsets[:-1][some], lengths[some])
        places += np.arange(new_offsets[first], new_offsets[first] + len(places))
        return items.take(places, axis=0)

    if len(rows) <= _ROWS_AT_ONCE:
        return run(0), new_offsets
    chosen = memory.joined(map(run, range(0, len(rows), _ROWS_AT_ONCE)), np.int32)
    return chosen.reshape(-1, *items.shape[1:]), new_offsets


def last_filled(offsets: NDArray[np.int64]) -> int:
    """The number, from 1, of the last row that is not empty; 0 if all are."""
    return int(np.searchsorted(offsets, offsets[-1]))


@dataclass(frozen=True, eq=False)
class Corpus:
    """Sentence `i` is `words[offsets[i]:offsets[i + 1]]`; it may be empty."""

    vocabulary: Vocabulary
    words: NDArray[np.int32]
    offsets: NDArray[np.int64]

    @classmethod
    def read(cls, *paths: FilePath) -> Self:
        """Read tokenised files, one after another."""
        return cls._from_blocks(block for path in paths for _, block in read_blocks(path))

    @classmethod
    def from_lines(cls, lines: Iterable[str]) -> Self:
        """One sentence a string, its tokens parted by spaces."""
        ended = (line.replace("\n", " ") + "\n" for line in lines)
        return cls._from_blocks(iter(lambda: "".join(islice(ended, 10_000)).encode(), b""))

    @classmethod
    def _from_blocks(cls, blocks: Iterable[bytes]) -> Self:
        vocabulary = Vocabulary()
        encoded = [encode_block(block, vocabulary) for block in blocks] or [encode_block(b"", vocabulary)]
        words, lengths = (np.concatenate(column) for column in zip(*encoded, strict=True))
        return cls(vocabulary, words, offsets_of(lengths))

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def head(self, count: int) -> Self:
        return type(self)(self.vocabulary, self.words[: self.offsets[count]], self.offsets[: count + 1])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, sentence: int) -> list[str]:
        words = self.words[self.offsets.item(sentence) : self.offsets.item(sentence + 1)]
        return list(map(self.vocabulary.__getitem__, words.tolist()))

    def __iter__(self) -> Iterator[list[str]]:
        return (self[sentence] for sentence in range(len(self)))

    def to_parts(self) -> Parts:
        return {"vocabulary": self.vocabulary.to_parts(), "words": self.words, "offsets": self.offsets}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        check_array("offsets", parts["offsets"], np.int64, None)
        check_array("words", parts["words"], np.int32, int(parts["offsets"][-1:].sum()))
        return cls(Vocabulary.from_parts(parts["vocabulary"]), parts["words"], parts["offsets"])


def row_sums(values: NDArray[np.number], offsets: NDArray[np.int64]) -> NDArray[np.float64]:
    """Row `i` is `values[offsets[i]:offsets[i + 1]]`."""
    return np.diff(np.concatenate([[0], np.cumsum(values, dtype=np.float64)])[offsets])


def sentence_sums(text: Corpus, word_values: NDArray[np.number]) -> NDArray[np.float64]:
    """For each sentence, the sum of its words' values."""
    return row_sums(word_values[text.words], text.offsets)


def read_parallel(paths: Sequence[FilePath]) -> list[Corpus]:
    """Read tokenised files whose lines correspond, and refuse them if their lengths differ."""
    corpora = [Corpus.read(path) for path in paths]
    sizes = [(path, len(corpus), last_filled(corpus.offsets)) for path, corpus in zip(paths, corpora, strict=True)]
    length = common_length(sizes)
    return [corpus.head(length) for corpus in corpora]
