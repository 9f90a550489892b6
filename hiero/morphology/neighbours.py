"""Finding the known words that are spelt most like another."""

import math
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Self

import numpy as np
import regex
from anyascii import anyascii
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, Indel

from hiero.morphology._postings import Postings
from hiero.store import Parts, check_array, narrowest
from hiero.text.corpus import Corpus, offsets_of
from hiero.text.vocabulary import Vocabulary

_ORDERS = 3, 4
_SHORTLIST = 2.5  # words that are compared in full, for each that is wanted
_LETTERS_TO_KEEP_AN_END = 4  # one edit leaves the first two or the last two alone, or swaps the middle two
_IDEOGRAPH = regex.compile(r"\p{Ideographic}")  # its sound says little of its meaning


def romanised(word: str) -> str:
    """Without accents, and with each syllable of a syllabary as its sounds, so that a stem keeps its last consonant."""
    if word.isascii():
        return word.lower()
    sounds = (letter if _IDEOGRAPH.match(letter) else anyascii(letter) for letter in word)
    return "".join("".join(sounds).lower().split()) or word


def _ngrams(spelling: str) -> list[str]:
    text = f"^{spelling}$"
    return list({text[at : at + order]: None for order in _ORDERS for at in range(len(text) - order + 1)})


@dataclass(frozen=True, eq=False)
class Neighbours:
    """An inverted index of letter n-grams. Words go by their places in the list that it was made of."""

    spellings: Corpus  # one romanised spelling for each word
    ngrams: Vocabulary
    starts: NDArray[np.integer]  # of each n-gram's words
    words: NDArray[np.integer]
    norms: NDArray[np.float32]  # of each word's vector of inverse document frequencies

    @classmethod
    def of(cls, words: list[str]) -> Self:
        spellings = list(map(romanised, words))
        ngrams = Corpus.from_lines(" ".join(_ngrams(spelling)) for spelling in spellings)
        owners, counts = np.repeat(np.arange(len(words), dtype=np.int32), ngrams.lengths), np.bincount(ngrams.words)
        norms = np.sqrt(np.bincount(owners, np.log1p(len(words) / counts)[ngrams.words] ** 2, len(words)))
        owners = owners[np.argsort(ngrams.words, kind="stable")]
        lists = narrowest(offsets_of(counts)), narrowest(owners)
        return cls(Corpus.from_lines(spellings), ngrams.vocabulary, *lists, norms.astype("f4"))

    def alike(self, word: str, most: int, least: float = 0.0) -> list[tuple[int, float]]:
        """With a likeness from `least` to 1, the highest first: by their rare n-grams, and by their order."""
        spelling, scored = romanised(word), []
        ngrams = list(map(self.ngrams.find, _ngrams(spelling)))
        for number, cosine in self._postings.nearest(ngrams, math.ceil(_SHORTLIST * most)):
            if (root := math.sqrt(cosine)) < least:
                break
            if (likeness := root * Indel.normalized_similarity(spelling, self.spelling(number))) >= least:
                scored.append((number, likeness))
        return sorted(scored, key=itemgetter(1), reverse=True)[:most]

    def within_one_edit(self, word: str) -> list[int]:
        """A swap of two letters is one edit, and the only one to the first letter, which people seldom mistype."""
        spelling, kept = romanised(word), None
        if len(spelling) >= _LETTERS_TO_KEEP_AN_END:
            kept = list(map(self.ngrams.find, (f"^{spelling[:2]}", f"{spelling[-2:]}$", f"^{spelling[:3:2]}")))
        swapped = spelling[1::-1] + spelling[2:]
        return [
            number
            for number in self._postings.differing_in_one_place(spelling, kept)
            if (other := self.spelling(number)) == swapped
            or (other[0] == spelling[0] and OSA.distance(spelling, other) < 2)
        ]

    def spelling(self, number: int) -> str:
        return self.spellings.vocabulary[self.spellings.words.item(number)]

    @cached_property
    def _postings(self) -> Postings:
        starts, words = np.asarray(self.starts, np.int64), np.asarray(self.words, np.int32)
        return Postings(starts, words, self.norms, self.spellings)

    def to_parts(self) -> Parts:
        arrays = {"starts": self.starts, "words": self.words, "norms": self.norms}
        return {"spellings": self.spellings.to_parts(), "ngrams": self.ngrams.to_parts(), **arrays}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        spellings, ngrams = Corpus.from_parts(parts["spellings"]), Vocabulary.from_parts(parts["ngrams"])
        check_array("the n-grams' starts", parts["starts"], np.integer, len(ngrams) + 1)
        check_array("the words' norms", parts["norms"], np.float32, len(spellings))
        return cls(spellings, ngrams, parts["starts"], parts["words"], parts["norms"])
