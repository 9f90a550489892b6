"""How the target language says no, learned from the sentences whose source has a negating word.

A lost negation turns a sentence into its opposite, and the target may show it by no more than a suffix.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hiero.extract.index import Index
from hiero.store import Parts
from hiero.text.clean import select
from hiero.text.corpus import Corpus, offsets_of
from hiero.text.letter_ngrams import Letters
from hiero.text.negators import NEGATORS, is_listed, plain_form
from hiero.text.vocabulary import Vocabulary
from hiero.translator.counterparts import MOST_WORDS, even_sample, sides_of

_IDIOMS = frozenset(["or not", "not only", "ou non", "non seulement", "n' importe", "oder nicht", "nicht nur", "o no"])
_ONLY = frozenset(["que", "qu'"])  # French `ne ... que` is no negation
_ONLY_WITHIN = 3  # tokens

_MARK_LENGTHS = range(3, 8)  # in characters, of which a word's two ends are one each
_LEAST_SENTENCES = 3  # for a mark, or for a negator
_LEAST_FOR_EXCEPTION = 6
_LEAST_PRECISION = 0.6  # the share of a mark's sentences whose source is negated
_LEAST_SHARE = 0.001  # of the negated sentences, that a mark must be the first to explain
_LEAST_MARKED = 0.6  # the share of a negator's sentences that have a mark, for it to count
# Where few sentences are negated, a mark is hardly ever there by chance, so less evidence will do.
_FEW_NEGATED = 0.02
_EVIDENCE_IF_FEW = 1, 0.4  # sentences, and their share with a mark
_MOST_MARKED_EXCEPTION = 0.25
_MOST_MARKS = 100


@dataclass(frozen=True, eq=False)
class Negation:
    negators: frozenset[str] = frozenset()  # source words
    exceptions: frozenset[str] = frozenset()  # two source words that negate nothing, such as `not null`
    marks: tuple[str, ...] = ()  # parts of target words, with a space for a word's end

    @classmethod
    def learn(cls, index: Index, most_words: int = MOST_WORDS) -> Self:
        """From the training pairs, or from an even sample of them."""
        text, pairs = index.trained, even_sample(index, most_words)
        source, target = sides_of(index, pairs)
        listed = np.array([is_listed(word) for word in text.source_words], bool)
        numbers = np.unique(source.offsets.searchsorted(np.flatnonzero(listed[source.words]), "right") - 1)
        negated = {n: found for n in numbers.tolist() if (found := list(_negator_places(source[n], NEGATORS)))}
        marked = cls(marks=_find_marks(target, np.isin(np.arange(len(pairs)), list(negated))))
        words, contexts = Counter[tuple[str, bool]](), Counter[tuple[str, bool]]()
        for number, places in negated.items():
            tokens, has_mark = source[number], any(map(marked.is_negative, target[number]))
            words.update((plain_form(tokens[at]), has_mark) for at in places)
            contexts.update((context, has_mark) for at in places for context in _contexts(tokens, at))
        are_few = len(negated) < _FEW_NEGATED * len(pairs)
        least, least_share = _EVIDENCE_IF_FEW if are_few else (_LEAST_SENTENCES, _LEAST_MARKED)
        negators = (word for word, share in _shares(words, least) if share >= least_share)
        exceptions = (
            each for each, share in _shares(contexts, _LEAST_FOR_EXCEPTION) if share <= _MOST_MARKED_EXCEPTION
        )
        return cls(frozenset(negators), frozenset(exceptions), marked.marks)

    def is_negator(self, word: str) -> bool:
        return plain_form(word) in self.negators

    def places(self, source: Sequence[str]) -> list[int]:
        """Of the words that negate something in this sentence."""
        found = _negator_places(source, self.negators)
        return [at for at in found if (self.exceptions | _IDIOMS).isdisjoint(_contexts(source, at))]

    @cached_property
    def is_negative(self) -> Callable[[str], bool]:
        """Whether a target word has a mark."""
        return lru_cache(1 << 15)(lambda word: any(map(f" {word} ".__contains__, self.marks)))

    def to_parts(self) -> Parts:
        return {"negators": sorted(self.negators), "exceptions": sorted(self.exceptions), "marks": self.marks}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        return cls(frozenset(parts["negators"]), frozenset(parts["exceptions"]), tuple(parts["marks"]))


def _negator_places(source: Sequence[str], negators: frozenset[str]) -> Iterator[int]:
    for at, word in enumerate(map(plain_form, source)):
        if word in negators:
            following = set(map(plain_form, source[at + 1 : at + 1 + _ONLY_WITHIN]))
            if word not in ("ne", "n'") or _ONLY.isdisjoint(following) or "pas" in following:
                yield at


def _contexts(source: Sequence[str], at: int) -> list[str]:
    starts = (start for start in (at - 1, at) if 0 <= start < len(source) - 1)
    return [" ".join(map(plain_form, source[start : start + 2])) for start in starts]


def _shares(counts: Counter[tuple[str, bool]], least: int) -> Iterator[tuple[str, float]]:
    for key in {key for key, _ in counts}:
        if (total := counts[key, True] + counts[key, False]) >= least:
            yield key, counts[key, True] / total


def _find_marks(target: Corpus, is_negated: NDArray[np.bool_]) -> tuple[str, ...]:
    """Sequential covering: each mark best explains the negated sentences that the earlier ones left."""
    if not is_negated.any():
        return ()
    sentence_of = np.repeat(np.arange(len(target)), target.lengths)
    names, parts_of = _likely_parts(target, is_negated[sentence_of])
    found = select(parts_of, target.words)
    sentences, parts = np.divmod(np.unique(np.repeat(sentence_of, found.lengths) << 32 | found.words), 1 << 32)
    marks: list[str] = []
    least = max(_LEAST_SENTENCES, _LEAST_SHARE * is_negated.sum())
    while len(parts) and len(marks) < _MOST_MARKS:
        right, every = np.bincount(parts, is_negated[sentences]), np.bincount(parts)
        is_fit = (right >= least) & (right >= _LEAST_PRECISION * every)
        best = int(np.argmax(np.where(is_fit, 2 * right - every, -1)))
        if not is_fit[best]:
            break
        marks.append(names[best])
        is_left = ~np.isin(sentences, sentences[parts == best])
        parts, sentences = parts[is_left], sentences[is_left]
    return tuple(marks)


def _likely_parts(target: Corpus, is_negated: NDArray[np.bool_]) -> tuple[list[str], Corpus]:
    """The parts that mostly occur in negated sentences, and for each word of the vocabulary the numbers of its own.

    The longest come first: of parts that the text does not tell apart, they are the least likely in other words.
    """
    letters, word_count = Letters(target.vocabulary), len(target.vocabulary)
    negated, every = (np.bincount(target.words, weights, word_count) for weights in (is_negated, None))
    names: list[str] = []
    rows = []
    for size in reversed(_MARK_LENGTHS):
        starts, owners, hashes = letters.ngrams(size)
        _, firsts, parts = np.unique(hashes, return_index=True, return_inverse=True)
        right, total = (np.bincount(parts, counts[owners]) for counts in (negated, every))
        is_likely = (right >= _LEAST_SENTENCES) & (2 * right >= total)
        numbers = np.cumsum(is_likely) - 1 + len(names)
        rows.append((owners << 32 | numbers[parts])[is_likely[parts]])
        names += [letters.text[start : start + size] for start in starts[firsts[is_likely]].tolist()]
    words, parts = np.divmod(np.sort(np.concatenate(rows)), 1 << 32)
    has_letters = np.array([any(map(str.isalpha, name)) for name in names], bool)[parts]
    offsets = offsets_of(np.bincount(words[has_letters], minlength=word_count))
    return names, Corpus(Vocabulary(), parts[has_letters].astype(np.int32), offsets)
