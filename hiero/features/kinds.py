"""The kinds of feature, by what each may look at."""

from collections.abc import Sized
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hiero.features._tables import is_within
from hiero.features.feature import Feature
from hiero.features.stateful import StateScorer
from hiero.features.views import Rules, Spans
from hiero.forest.candidates import Candidates
from hiero.grammar.grammar import Grammar
from hiero.text.lattice import Lattice
from hiero.text.vocabulary import Vocabulary

Items = TypeVar("Items", bound=Sized)

_LARGEST = 1e18  # times the largest weight, this still fits a score's 32 bits


class ArrayFeature(Feature, Generic[Items]):
    """A feature that scores many items in one call."""

    def values(self, items: Items, /) -> ArrayLike:
        """A row for each item and a column for each name; with one name, a number for each item will do."""
        raise self.error("has no method 'values'")

    def table(self, items: Items) -> NDArray[np.float32]:
        """`values`, checked."""
        given, shape = self.values(items), (len(items), len(self.names))
        try:
            table = np.asarray(given)
            table = table if table.dtype == np.float32 else table.astype(np.float64)
        except (TypeError, ValueError) as error:
            raise self.error(f"gave values that are no array of numbers: {error}") from error
        if table.shape != shape and (*table.shape, 1) != shape:
            raise self.error(f"gave values of shape {table.shape}, where it must give {shape}")
        if not is_within(table := table.reshape(shape), _LARGEST):
            raise self.error(f"gave a value that is NaN, infinite or beyond ±{_LARGEST:g}")
        return table.astype(np.float32, copy=False)


class RuleFeature(ArrayFeature[Rules]):
    """Scores each rule of a grammar, wherever it is used."""


class SpanFeature(ArrayFeature[Spans]):
    """Scores each place where a rule's source side matches the input."""


class KBestFeature(ArrayFeature[Candidates]):
    """Scores whole translations, after the search."""


class RuleMaker(Feature):
    """Brings rules of its own for an input, which carry its values."""

    def rules_for(self, sentence: Lattice, max_span: int, /) -> Grammar | None:
        """None if it has none for this input."""
        raise self.error("has no method 'rules_for'")


class StatefulFeature(Feature):
    """Scores a rule by the translations that fill its gaps, of which it keeps a small state."""

    def word_numbers(self, words: Vocabulary, /) -> ArrayLike:
        """For each of a grammar's words, the number (from 0) by which the scorer will know it."""
        return np.zeros(len(words), np.int32)

    def scorer(self, sentence: Lattice, /) -> StateScorer:
        """The kernel for one input; stateful.pxd has its protocol."""
        raise self.error("has no method 'scorer'")

    def number_words(self, words: Vocabulary) -> NDArray[np.int32]:
        """`word_numbers`, checked."""
        given = np.asarray(self.word_numbers(words))
        if given.shape != (len(words),):
            raise self.error(f"gave word numbers of shape {given.shape}, where it must give {(len(words),)}")
        if len(words) and not (given.dtype.kind in "biu" and given.min() >= 0 and given.max() < 2**31):
            raise self.error("gave a word number that is not a whole number from 0 to 2**31 - 1")
        return given.astype(np.int32)
