"""Finding the known words that are spelt most like another."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, product, starmap
from typing import Self

import numpy as np
import regex
from anyascii import anyascii
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from hiero.store import Parts, check_array, narrowest
from hiero.text.corpus import Corpus, offsets_of
from hiero.text.vocabulary import Vocabulary

_ORDERS = 3, 4
_SHORTLIST = 30
_IDEOGRAPH = regex.compile(r"\p{Ideographic}")  # its sound says little of its meaning


def romanised(word: str) -> str:
    """Without accents, and with each syllable of a syllabary as its sounds, so that a stem keeps its last consonant."""
    if word.isascii():
        return word.lower()
    sounds = (letter if _IDEOGRAPH.match(letter) else anyascii(letter) for letter in word)
    return "".join("".join(sounds).lower().split()) or word


def _ngrams(spelling: str) -> list[str]:
    text = f"^{spelling}$"
    return list(dict.fromkeys(text[at : at + order] for order in _ORDERS for at in range(len(text) - order + 1)))


def _shape(initial: str, length: int) -> int:
    return ord(initial) << 8 | min(length, 255)


@dataclass(frozen=True, eq=False)
class Neighbours:
    """An inverted index of letter n-grams. Words go by their places in the list that it was made of."""

    spellings: Corpus  # one romanised spelling for each word
    ngrams: Vocabulary
    starts: NDArray[np.integer]  # of each n-gram's words
    words: NDArray[np.integer]
    norms: NDArray[np.float32]  # of each word's vector of inverse document frequencies
    shapes: NDArray[np.uint32]  # of each word's spelling

    @classmethod
    def of(cls, words: list[str]) -> Self:
        spellings = list(map(romanised, words))
        ngrams = Corpus.from_lines(" ".join(_ngrams(spelling)) for spelling in spellings)
        owners, counts = np.repeat(np.arange(len(words), dtype=np.int32), ngrams.lengths), np.bincount(ngrams.words)
        norms = np.sqrt(np.bincount(owners, np.log1p(len(words) / counts)[ngrams.words] ** 2, len(words)))
        owners = owners[np.argsort(ngrams.words, kind="stable")]
        lists = narrowest(offsets_of(counts)), narrowest(owners)
        shapes = np.array([_shape(spelling[0], len(spelling)) for spelling in spellings], np.uint32)
        return cls(Corpus.from_lines(spellings), ngrams.vocabulary, *lists, norms.astype("f4"), shapes)

    def alike(self, word: str, most: int) -> list[tuple[int, float]]:
        """With a likeness from 0 to 1, the highest first: by the rare n-grams that they share, and by their order."""
        spelling, products, squares = romanised(word), np.zeros(len(self.norms), np.float32), 0.0
        for number in map(self.ngrams.find, _ngrams(spelling)):
            owners = self.words[self.starts[number] : self.starts[number + 1]] if number >= 0 else self.words[:0]
            square = math.log1p(len(self.norms) / max(len(owners), 1)) ** 2
            products[owners] += square
            squares += square
        found = np.flatnonzero(products)
        cosines = products[found] / self.norms[found] / math.sqrt(squares)
        best = np.argsort(-cosines, kind="stable")[:_SHORTLIST]
        scored = [
            (number, math.sqrt(cosine) * Indel.normalized_similarity(spelling, self.spelling(number)))
            for number, cosine in zip(found[best].tolist(), cosines[best].tolist(), strict=True)
        ]
        return sorted(scored, key=lambda each: -each[1])[:most]

    def within_one_edit(self, word: str) -> list[int]:
        """A swap of two letters is one edit, and the only one to the first letter, which people seldom mistype."""
        spelling = romanised(word)
        keys = product(dict.fromkeys(spelling[:2]), range(len(spelling) - 1, len(spelling) + 2))
        lists = map(self._of_shape, dict.fromkeys(starmap(_shape, keys)))
        found = (process.extract(spelling, each, scorer=OSA.distance, score_cutoff=1, limit=None) for each in lists)
        swapped = spelling[1::-1] + spelling[2:]
        return [number for other, _, number in chain(*found) if other[0] == spelling[0] or other == swapped]

    def spelling(self, number: int) -> str:
        return self.spellings.vocabulary[self.spellings.words.item(number)]

    @cached_property
    def _of_shape(self) -> Callable[[int], dict[int, str]]:
        return cache(lambda shape: {n: self.spelling(n) for n in np.flatnonzero(self.shapes == shape).tolist()})

    def to_parts(self) -> Parts:
        arrays = {"starts": self.starts, "words": self.words, "norms": self.norms, "shapes": self.shapes}
        return {"spellings": self.spellings.to_parts(), "ngrams": self.ngrams.to_parts(), **arrays}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        spellings, ngrams = Corpus.from_parts(parts["spellings"]), Vocabulary.from_parts(parts["ngrams"])
        check_array("the n-grams' starts", parts["starts"], np.integer, len(ngrams) + 1)
        check_array("the words' norms", parts["norms"], np.float32, len(spellings))
        if "shapes" not in parts:  # TEMPORARY
            parts["shapes"] = np.array([_shape(each[0][0], len(each[0])) for each in spellings], np.uint32)
        check_array("the words' shapes", parts["shapes"], np.uint32, len(spellings))
        return cls(spellings, ngrams, parts["starts"], parts["words"], parts["norms"], parts["shapes"])
