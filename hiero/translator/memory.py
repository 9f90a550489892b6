"""Translations that are given back without a search: the user's corrections, and the training text's own."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import regex

from hiero.text.prepared import Piece
from hiero.translator.edits import Edits
from hiero.translator.glossary import Glossary, Match, longest_first
from hiero.translator.pairs import Pair
from hiero.translator.rules import UserRules
from hiero.translator.training_memory import TrainingMemory

_STOP = regex.compile(r"[\p{Sentence_Terminal}…]+")
_QUOTE_OR_BRACKET = regex.compile(r"[\p{Quotation_Mark}\p{Ps}\p{Pe}]")
_BEFORE_SENTENCE = regex.compile(r"[^\w,]+|<.*>", regex.DOTALL)


class Recalled(NamedTuple):
    text: str
    pair: Pair | None = None  # the user's correction; None for a training sentence


@dataclass(frozen=True, eq=False)
class Memory:
    edits: Edits
    training: TrainingMemory | None = None
    glossary: Glossary | None = None  # with the terms of `edits`
    user_rules: Sequence[UserRules] = ()

    def recall(self, text: str, pieces: Sequence[Piece]) -> list[Recalled]:
        """For a line or a sentence, best first. A training sentence's must still be held to the guarantees."""
        if pair := self._correction(pieces):
            return [Recalled(pair.target, pair)]
        if self.training and (translations := self.training.translations(text)) and not self._is_overruled(pieces):
            return list(map(Recalled, translations))
        return []

    def corrections_in(self, pieces: Sequence[Piece]) -> list[Match]:
        """Corrected sentences that stand apart inside a longer text, from left to right."""
        if not self.edits.pairs:
            return []
        spans = ((at, at + length) for at, piece in enumerate(pieces) for length in self._lengths.get(piece.token, ()))
        pairs = {
            (start, end): pair
            for start, end in spans
            if end <= len(pieces)
            and _stands_apart(pieces, start, end)
            and (pair := self._correction(pieces[start:end]))
        }
        return [Match(*span, pairs[span].target) for span in longest_first(pairs)]

    def _correction(self, pieces: Sequence[Piece]) -> Pair | None:
        """It must have the glossary's terms, but for those that were stored before it was."""
        pair = self.edits.pairs.find(pieces)
        if not (pair and self.glossary and (terms := [match.translation for match in self.glossary.find(pieces)])):
            return pair
        known = {(term.target or term.source).casefold() for term in self.edits.terms_before(pair)}
        has_terms = (term.casefold() in known or pair.target.count(term) >= terms.count(term) for term in terms)
        return pair if all(has_terms) else None

    def _is_overruled(self, pieces: Sequence[Piece]) -> bool:
        """What the user says of a part of a sentence counts for more than the training text."""
        tokens = [piece.token for piece in pieces]
        return bool(self.corrections_in(pieces)) or any(rules.match(tokens) for rules in self.user_rules)

    @cached_property
    def _lengths(self) -> dict[str, set[int]]:
        """Of the corrected sentences, by their first tokens."""
        lengths = defaultdict(set)
        for pair in self.edits.pairs:
            lengths[pair.folded[0]].add(len(pair.folded))
        return lengths


def _stands_apart(pieces: Sequence[Piece], start: int, end: int) -> bool:
    """Text that ends in a stop may follow any sign but a comma. Other text must be a whole sentence or quotation."""
    before, after = pieces[start - 1].token if start else "", pieces[end].token if end < len(pieces) else ""
    if _is_inside_word(pieces, start - 1) or _is_inside_word(pieces, end):
        return False
    if _STOP.fullmatch(pieces[end - 1].token):
        goes_on = _STOP.fullmatch(after) or _is_inside_word(pieces, end - 1)
        return not goes_on and (not before or bool(_BEFORE_SENTENCE.fullmatch(before)))
    if after:
        return bool(_QUOTE_OR_BRACKET.fullmatch(before) and _QUOTE_OR_BRACKET.fullmatch(after))
    return not before or bool(_STOP.fullmatch(before))


def _is_inside_word(pieces: Sequence[Piece], place: int) -> bool:
    """As an apostrophe, a hyphen or a decimal point may be. Scripts without spaces have signs of their own."""
    if not 0 < place < len(pieces) - 1 or pieces[place].token not in ("'", "’", "-", "."):
        return False
    before, sign, after = pieces[place - 1 : place + 2]
    return sign.joined and after.joined and before.token[-1].isalnum() and after.token[0].isalnum()
