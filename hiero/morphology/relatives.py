"""The known words that a rare one may be a form, a compound or a misspelling of."""

import re
from itertools import groupby
from typing import NamedTuple
from unicodedata import normalize

from rapidfuzz.distance import Postfix, Prefix

from hiero.morphology.neighbours import Neighbours, romanised
from hiero.morphology.senses import Senses
from hiero.text.negators import may_be_opposites

SAME_STEM, SHARED_PART, NEAR_SPELLING, MISSPELT = "SameStem", "SharedPart", "NearSpelling", "Misspelt"

_LEAST_LIKENESS = 0.3  # of a word with the same stem or a shared part
_SHORTEST_STEM, _LONGEST_ENDING = 4, 3
_SHORTEST_PART = 6  # unless it is all of the known word
_SHORTEST_MISSPELT = 4
# Most unknown words that are one letter from a known one are other words, so a slip needs a long and common one.
_SHORTEST_NEAR, _LEAST_NEAR_COUNT = 5, 10
_NEAR_LIKENESS = 0.6
_ACCENTS = re.compile("[\u0300-\u036f]")


class Relative(NamedTuple):
    number: int
    likeness: float
    kind: str  # empty if it is merely alike


def relatives(word: str, senses: Senses, neighbours: Neighbours, least_likeness: float, most: int) -> list[Relative]:
    """The likest first. `least_likeness` is for those of no kind; misspellings come on top of the `most`."""
    spelling, found = romanised(word), {}
    for number, likeness in neighbours.alike(word, most, min(_LEAST_LIKENESS, least_likeness)):
        if (kind := _kinship(spelling, neighbours.spelling(number))) or likeness >= least_likeness:
            found[number] = Relative(number, min(likeness, 1.0), kind)
    for number in () if word in senses.words else neighbours.within_one_edit(word):
        if _is_misspelt(word, senses.words[number]):
            found[number] = Relative(number, 1.0, MISSPELT)
        elif len(spelling) >= _SHORTEST_NEAR and senses.counts[number] >= _LEAST_NEAR_COUNT:
            _, likeness, kind = found.get(number, (number, 0.0, ""))
            found[number] = Relative(number, max(likeness, _NEAR_LIKENESS), kind or NEAR_SPELLING)
    opposites = {number for number in found if may_be_opposites(word, senses.words[number])}
    kept = (each for each in found.values() if each.kind == MISSPELT or each.number not in opposites)
    return sorted(kept, key=lambda each: -each.likeness)


def _kinship(spelling: str, known: str) -> str:
    if spelling == known:
        return ""
    start, end = Prefix.similarity(spelling, known), Postfix.similarity(spelling, known)
    if start >= max(_SHORTEST_STEM, len(spelling) - _LONGEST_ENDING, len(known) - _LONGEST_ENDING):
        return SAME_STEM
    is_compound = _SHORTEST_STEM <= len(known) == max(start, end) <= len(spelling) - _SHORTEST_STEM
    return SHARED_PART * (is_compound or max(start, end) >= _SHORTEST_PART)


def _is_misspelt(word: str, known: str) -> bool:
    """Of two that are at most an edit apart: whether it is a slip that seldom makes another word."""
    plain, other = _without_accents(word), _without_accents(known)
    if plain == other:
        return plain == word or len(plain) >= _SHORTEST_NEAR
    is_doubled = [letter for letter, _ in groupby(plain)] == [letter for letter, _ in groupby(other)]
    return len(plain) >= _SHORTEST_MISSPELT and (is_doubled or sorted(plain) == sorted(other))


def _without_accents(word: str) -> str:
    return normalize("NFC", _ACCENTS.sub("", normalize("NFD", word)))
