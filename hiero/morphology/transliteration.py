"""Respelling a word as the corpus respells its names and loans."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from hiero.morphology.neighbours import romanised
from hiero.store import Parts, check_array
from hiero.text.vocabulary import Vocabulary

# How many letters to the left and to the right of one are looked at, in the order of backing off.
_WINDOWS = (0, 0), (0, 1), (1, 1), (1, 2), (2, 2)
_LEAST_LIKENESS = 0.5  # of two romanised words, for one to be taken as a respelling of the other
_SHORTEST_WORD = 4
_LEAST_PAIRS = 20
_MOST_PAIRS = 5000
_WIDER_PRIOR = 2.0  # the weight of a narrower window's odds in a wider one's, in counts


def _contexts(spelling: str, at: int) -> list[str]:
    text = f"^^{spelling}$$"
    return [f"{left}{text[at + 2 - left : at + 3 + right]}" for left, right in _WINDOWS]


def _chunks(spelling: str, target: str) -> list[str] | None:
    """What each letter of a romanised word gives, by the fewest edits; None if the two words are too unlike."""
    sounds = "".join(map(romanised, target))
    if len(spelling) < _SHORTEST_WORD or Levenshtein.normalized_similarity(spelling, sounds) < _LEAST_LIKENESS:
        return None
    sources: list[int] = []
    for edit in Levenshtein.opcodes(spelling, sounds):
        is_added, length = edit.tag == "insert", edit.dest_end - edit.dest_start
        sources += [max(edit.src_start - 1, 0)] * length if is_added else range(edit.src_start, edit.src_start + length)
    chunks, at = [""] * len(spelling), 0
    for letter in target:
        chunks[sources[at]] += letter
        at += len(romanised(letter))
    return chunks


@dataclass(frozen=True, eq=False)
class Transliterator:
    """Each letter gives what it most often gave between the same letters."""

    contexts: Vocabulary
    chunks: Vocabulary
    choices: NDArray[np.int32]  # each context's chunk
    scores: NDArray[np.float32]  # and its log10 probability

    @classmethod
    def learn(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        """From words and their translations, of which it takes those that sound alike but are no copies."""
        spelt = ((romanised(word), target) for word, target in pairs if word != target)
        cut = [(word, chunks) for word, target in spelt if (chunks := _chunks(word, target))]
        counts, narrower = defaultdict[str, Counter[str]](Counter), dict[str, str]()
        for word, chunks in cut[:: len(cut) // _MOST_PAIRS + 1] if len(cut) >= _LEAST_PAIRS else ():
            for at, chunk in enumerate(chunks):
                before = ""
                for context in _contexts(word, at):
                    counts[context][chunk] += 1
                    narrower[context], before = before, context

        def probability(chunk: str, context: str) -> float:
            seen = counts[context]
            prior = probability(chunk, narrower[context]) if narrower[context] else 0.0
            return (seen[chunk] + _WIDER_PRIOR * prior) / (seen.total() + _WIDER_PRIOR)

        best: dict[str, tuple[float, str]] = {}
        for context, seen in counts.items():  # the narrower come first
            rivals = [*seen, *best.get(narrower[context], (0.0,))[1:]]
            best[context] = max((probability(chunk, context), chunk) for chunk in rivals)
        outputs = Vocabulary()
        choices = np.array([outputs.add(f"={chunk}") for _, chunk in best.values()], np.int32)
        return cls(Vocabulary(best), outputs, choices, np.array([math.log10(p) for p, _ in best.values()], np.float32))

    def respell(self, word: str) -> tuple[str, float]:
        """With a letter's mean log10 probability. It is empty if the word has a letter that no pair had."""
        spelling, text, score = romanised(word), "", 0.0
        for at in range(len(spelling)):
            for widest in map(self.contexts.find, reversed(_contexts(spelling, at))):
                if widest >= 0:
                    break
            else:
                return "", 0.0
            text += self.chunks[self.choices.item(widest)][1:]
            score += self.scores.item(widest)
        return text, score / len(spelling)

    def is_foreign(self, word: str) -> bool:
        """Whether it has none of the letters that words are respelt with."""
        return bool(self._letters) and self._letters.isdisjoint(word)

    @cached_property
    def _letters(self) -> frozenset[str]:
        return frozenset(letter for chunk in self.chunks for letter in chunk if letter.isalpha())

    def to_parts(self) -> Parts:
        arrays = {"choices": self.choices, "scores": self.scores}
        return {"contexts": self.contexts.to_parts(), "chunks": self.chunks.to_parts(), **arrays}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        contexts, chunks = Vocabulary.from_parts(parts["contexts"]), Vocabulary.from_parts(parts["chunks"])
        check_array("the contexts' chunks", parts["choices"], np.int32, len(contexts))
        check_array("the contexts' scores", parts["scores"], np.float32, len(contexts))
        return cls(contexts, chunks, parts["choices"], parts["scores"])
