"""Synthetic parallel text of any size, whose vocabulary and n-grams keep growing as those of real text do.

Each pair is a real one in which most of the rarer words, with their translations, are replaced: mostly by other
real words, and sometimes by invented ones whose ranks follow a power law without end, which gives Heaps' law.
"""

from pathlib import Path

import numpy as np

from hiero.align.links import AlignedCorpus
from hiero.experiment.steps import select_pairs
from hiero.text.clean import select
from hiero.text.corpus import Corpus

SHORT = 15  # the most words a side in a short pair
COMMON_WORDS = 40  # these are never replaced
REPLACED, INVENTED = 0.8, 0.1  # shares of the other words
HEAPS_EXPONENT, RANK_SCALE = 0.55, 3_000
PAIRS_AT_ONCE = 20_000
SYLLABLES = [consonant + vowel for consonant in "bdfglmnprstv" for vowel in "aeiou"]


class Generator:
    def __init__(self, real: AlignedCorpus, longest: float = SHORT) -> None:
        """From the real pairs that have at most `longest` words a side."""
        lengths = real.source.lengths, real.target.lengths
        used = select_pairs(real, np.flatnonzero((np.maximum(*lengths) <= longest) & (np.minimum(*lengths) > 0)))
        self.sides = used.source, used.target
        self.spellings = [np.array(list(side.vocabulary), object) for side in self.sides]
        places, _ = _rare_links(used)
        # Each side's tokens, with the number of its link in place of a word that may be replaced.
        self.slots = [Corpus(side.vocabulary, np.full_like(side.words, -1), side.offsets) for side in self.sides]
        for slots, at in zip(self.slots, places, strict=True):
            slots.words[at] = np.arange(len(at))
        _, self.replacements = _rare_links(real)

    def write(self, paths: tuple[Path, Path], pairs: int, seed: int) -> None:
        random = np.random.default_rng(seed)
        with paths[0].open("w", encoding="utf-8") as source, paths[1].open("w", encoding="utf-8") as target:
            for done in range(0, pairs, PAIRS_AT_ONCE):
                for file, text in zip(
                    (source, target), self._block(min(PAIRS_AT_ONCE, pairs - done), random), strict=True
                ):
                    file.write(text)

    def _block(self, pairs: int, random: np.random.Generator) -> list[str]:
        chosen = random.integers(len(self.sides[0]), size=pairs)
        slots = [select(each, chosen) for each in self.slots]
        count = np.count_nonzero(slots[0].words >= 0)
        fate, real = random.random(count), random.integers(len(self.replacements[0]), size=count)
        replaced, invented = fate < REPLACED, fate < INVENTED
        ranks = np.minimum(RANK_SCALE * random.pareto(1 / HEAPS_EXPONENT - 1, invented.sum()), 1e15).astype(np.int64)
        texts = []
        for side, ending in enumerate(("que", "ck")):
            words = self.spellings[side][select(self.sides[side], chosen).words]
            at = np.flatnonzero(slots[side].words >= 0)
            # In the order of their pairs and links, which is the same on both sides.
            at = at[np.lexsort((slots[side].words[at], np.searchsorted(slots[side].offsets, at, "right")))]
            words[at[replaced]] = self.spellings[side][self.replacements[side][real[replaced]]]
            words[at[invented]] = [_invent(rank) + ending for rank in ranks.tolist()]
            texts.append(" ".join(np.insert(words, slots[side].offsets[1:], "\n")).replace(" \n ", "\n")[:-2] + "\n")
        return texts


def _rare_links(corpus: AlignedCorpus) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """For each side, the places and the words at the ends of the one-to-one links between words that are not common."""
    counts, sides = np.diff(corpus.alignment.offsets), (corpus.source, corpus.target)
    places = [np.repeat(side.offsets[:-1], counts) + corpus.alignment.links[:, n] for n, side in enumerate(sides)]
    fit = np.ones(len(places[0]), bool)
    for side, at in zip(sides, places, strict=True):
        common = np.argsort(np.bincount(side.words), kind="stable")[-COMMON_WORDS:]
        fit &= (np.bincount(at)[at] == 1) & ~np.isin(side.words[at], common)
    return [at[fit] for at in places], [side.words[at[fit]] for side, at in zip(sides, places, strict=True)]


def _invent(rank: int) -> str:
    rest, digit = divmod(rank, len(SYLLABLES))
    return SYLLABLES[digit] + (_invent(rest) if rest else "")
