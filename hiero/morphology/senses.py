"""What each whole source word was translated as."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hiero.align.links import AlignedCorpus
from hiero.store import Parts, check_array, narrowest
from hiero.text.corpus import Corpus, offsets_of
from hiero.text.subwords import is_continuation, is_lexical, joined
from hiero.text.vocabulary import Vocabulary

Phrase = tuple[str, ...]

_LONGEST_PHRASE = 4
_OCCURRENCES = 40  # of each word, about, whose translations are read
_MOST_SENSES = 6


@dataclass(frozen=True, eq=False)
class Senses:
    words: Vocabulary  # only those of letters
    counts: NDArray[np.int32]  # of each word in training
    starts: NDArray[np.integer]  # of each word's phrases
    phrases: Corpus
    shares: NDArray[np.float32]  # of the word's occurrences that gave each phrase
    target_counts: NDArray[np.int32]  # of each word of the phrases' vocabulary

    @classmethod
    def learn(cls, pairs: AlignedCorpus) -> Self:
        vocabulary, words, word_at = _whole_words(pairs.source)
        counts = np.bincount(words[words >= 0], minlength=len(vocabulary))
        places = np.flatnonzero(words >= 0)
        places = places[np.argsort(words[places], kind="stable")]
        ranks = np.arange(len(places)) - offsets_of(counts)[words[places]]
        places = places[ranks % (counts[words[places]] // _OCCURRENCES + 1) == 0]
        read = np.bincount(words[places], minlength=len(vocabulary))

        first, last = (ends[places] for ends in _linked_spans(pairs, word_at, len(words)))
        target, columns = pairs.target, first[:, None] + np.arange(_LONGEST_PHRASE)
        rows = np.where(columns <= last[:, None], np.append(target.words, 0).take(columns, mode="clip"), -1)
        is_fit = np.array([*map(is_lexical, target.vocabulary), True])
        kept = (first <= last) & (last - first < _LONGEST_PHRASE) & is_fit[rows].all(axis=1)
        rows, seen = np.unique(np.column_stack([words[places], rows])[kept], axis=0, return_counts=True)

        order = np.lexsort((-seen, rows[:, 0]))
        order = order[np.arange(len(order)) - np.searchsorted(rows[:, 0], rows[:, 0]) < _MOST_SENSES]
        owners, rows = rows[order, 0], rows[order, 1:]
        phrases = Corpus(target.vocabulary, rows[rows >= 0].astype(np.int32), offsets_of((rows >= 0).sum(axis=1)))
        starts, shares = offsets_of(np.bincount(owners, minlength=len(counts))), seen[order] / read[owners]
        target_counts = np.bincount(target.words, minlength=len(target.vocabulary)).astype(np.int32)
        return cls(vocabulary, counts.astype("i4"), narrowest(starts), phrases, shares.astype("f4"), target_counts)

    def count(self, word: str) -> int:
        return self.counts.item(number) if (number := self.words.find(word)) >= 0 else 0

    def target_count(self, word: str) -> int:
        return self.target_counts.item(number) if (number := self.phrases.vocabulary.find(word)) >= 0 else 0

    def of(self, number: int) -> dict[Phrase, float]:
        """The commonest first."""
        rows = range(self.starts.item(number), self.starts.item(number + 1))
        return {tuple(self.phrases[row]): self.shares.item(row) for row in rows}

    def to_parts(self) -> Parts:
        return vars(self) | {"words": self.words.to_parts(), "phrases": self.phrases.to_parts()}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        words, phrases = Vocabulary.from_parts(parts["words"]), Corpus.from_parts(parts["phrases"])
        check_array("the words' counts", parts["counts"], np.int32, len(words))
        check_array("the phrases' starts", parts["starts"], np.integer, len(words) + 1)
        check_array("the phrases' shares", parts["shares"], np.float32, len(phrases))
        return cls(words, parts["counts"], parts["starts"], phrases, parts["shares"], parts["target_counts"])


def _whole_words(text: Corpus) -> tuple[Vocabulary, NDArray[np.int32], NDArray[np.intp]]:
    """The lexical words; the text as their numbers, with -1 for the rest; and the place there of each token."""
    tokens, vocabulary = list(text.vocabulary), Vocabulary()
    is_first = ~np.fromiter(map(is_continuation, tokens), bool, len(tokens))[text.words]
    is_first[text.offsets[:-1][text.lengths > 0]] = True
    edges = np.append(np.flatnonzero(is_first), len(is_first))
    words, is_whole = np.empty(len(edges) - 1, np.int32), np.diff(edges) == 1

    def number(word: str) -> int:
        return vocabulary.add(word) if is_lexical(word) else -1

    distinct, inverse = np.unique(text.words[edges[:-1][is_whole]], return_inverse=True)
    words[is_whole] = np.array([number(tokens[token]) for token in distinct.tolist()], np.int32)[inverse]
    if not is_whole.all():
        pieces = [tokens[token] for token in text.words.tolist()]
        words[~is_whole] = [number(joined(pieces[a:b])) for a, b in pairwise(edges.tolist()) if b - a > 1]
    return vocabulary, words, np.cumsum(is_first) - 1


def _linked_spans(pairs: AlignedCorpus, word_at: NDArray[np.intp], words: int) -> list[NDArray[np.int64]]:
    """The first and the last place in the target text that each source word is linked to."""
    links, pair = pairs.alignment.links, np.repeat(np.arange(len(pairs)), np.diff(pairs.alignment.offsets))
    sources, targets = word_at[pairs.source.offsets[pair] + links[:, 0]], pairs.target.offsets[pair] + links[:, 1]
    first, last = np.full(words, len(pairs.target.words), np.int64), np.full(words, -1, np.int64)
    np.minimum.at(first, sources, targets)
    np.maximum.at(last, sources, targets)
    return [first, last]
