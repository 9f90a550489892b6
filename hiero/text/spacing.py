"""Detokenising: which neighbouring tokens have no space between them, learned from raw text."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Self

from hiero.store import Parts
from hiero.text.prepared import Piece
from hiero.text.segment import is_unspaced
from hiero.text.tokens import is_placeholder, is_tag

# Tokens are known by these kinds, except for punctuation and clitics, which stand for themselves.
_WORD, _NUMBER, _UNSPACED, _ANY = "word", "number", "unspaced", "any"
_STRAIGHT_QUOTES = "\"'"
_OPENING, _CLOSING = "opening", "closing"

# How likely a join must be: by itself, and where the source has the same two tokens joined or apart.
_THRESHOLDS = {None: 0.5, True: 0.05, False: 0.95}
_UNLIKELY, _LIKELY = 0.1, 0.9


class Spacing:
    def __init__(self, counts: dict[str, list[int]]) -> None:
        self._counts = counts  # for "left right": how often they were apart, and how often joined
        self._chance = lru_cache(1 << 14)(self._chance_of_join)

    @classmethod
    def learn(cls, sentences: Iterable[Sequence[Piece]]) -> Self:
        seen: Counter[tuple[tuple[str, str], bool]] = Counter()
        for pieces in sentences:
            if not any(is_tag(piece.token) for piece in pieces if piece.token[0] == "<"):
                pairs = pairwise(_kinds([piece.token for piece in pieces]))
                seen.update(zip(pairs, [piece.joined for piece in pieces[1:]], strict=True))
        counts: dict[str, list[int]] = {}
        for ((left, right), joined), count in seen.items():
            # A join that one token explains, as in `?"`, is no evidence about the other.
            keys = [f"{left} {right}"]
            keys += [f"{left} {_ANY}"] * (not _leans_left(right)) + [f"{_ANY} {right}"] * (not _leans_right(left))
            for key in keys:
                counts.setdefault(key, [0, 0])[joined] += count
        return cls(counts)

    def gaps(self, tokens: Sequence[str], source: Sequence[Piece]) -> list[str]:
        """What comes before each token: a space or nothing."""
        copied = {(left.token, right.token): right.joined for left, right in pairwise(source)}
        gaps = [""]
        for pair, kinds in zip(pairwise(tokens), pairwise(_kinds(tokens)), strict=True):
            gaps.append("" if self._chance(*kinds) > _THRESHOLDS[copied.get(pair)] else " ")
        _join_copied_runs(tokens, source, gaps)
        if any(is_placeholder(piece.token) for piece in source if not piece.token.isalpha()):
            _space_placeholders(tokens, copied, gaps)
        return gaps[: len(tokens)]

    def _chance_of_join(self, left: str, right: str) -> float:
        by_left = self._rate(f"{left} {_ANY}", _LIKELY if _leans_right(left) else _UNLIKELY)
        by_right = self._rate(f"{_ANY} {right}", _LIKELY if _leans_left(right) else _UNLIKELY)
        return self._rate(f"{left} {right}", min(max(by_left, by_right, _UNLIKELY), _LIKELY))

    def _rate(self, key: str, prior: float) -> float:
        apart, joined = self._counts.get(key, (0, 0))
        return (joined + prior) / (apart + joined + 1)

    def to_parts(self) -> Parts:
        return dict(self._counts)


def _join_copied_runs(tokens: Sequence[str], source: Sequence[Piece], gaps: list[str]) -> None:
    """Text without spaces, such as `[X,1]`, that came through whole gets none. What follows its last word may."""
    runs: dict[str, set[tuple[str, ...]]] = {}  # by their first tokens
    for start, end in pairwise([*(at for at, piece in enumerate(source) if not piece.joined), len(source)]):
        if end - start > 1:
            run = [piece.token for piece in source[start:end]]
            last = max((at for at, token in enumerate(run) if any(map(str.isalnum, token))), default=len(run))
            runs.setdefault(run[0], set()).add(tuple(run[: last + 1]))
    for start, token in enumerate(tokens):
        for copy in runs.get(token, ()):
            if tuple(tokens[start : start + len(copy)]) == copy:
                gaps[start + 1 : start + len(copy)] = [""] * (len(copy) - 1)


def _space_placeholders(tokens: Sequence[str], copied: dict[tuple[str, str], bool], gaps: list[str]) -> None:
    """A tag keeps its hold on the text inside it, whatever that has become, and a field on an unchanged neighbour."""
    holds_right = {left for (left, _), joined in copied.items() if joined and not left.startswith("</")}
    holds_left = {right for (_, right), joined in copied.items() if joined and right.endswith(">")}
    for position, (left, right) in enumerate(pairwise(tokens), 1):
        opens = left in holds_right and is_tag(left)
        closes = right in holds_left and is_tag(right) and (right.startswith("</") or right.endswith("/>"))
        if opens or closes or (copied.get((left, right)) and (is_placeholder(left) or is_placeholder(right))):
            gaps[position] = ""


def _kinds(tokens: Sequence[str]) -> list[str]:
    kinds = list(map(_kind, tokens))
    for quote in _STRAIGHT_QUOTES:
        if quote in kinds:  # one left without a partner stays itself
            positions = [position for position, kind in enumerate(kinds) if kind == quote]
            for opening, closing in zip(positions[::2], positions[1::2], strict=False):
                kinds[opening], kinds[closing] = _OPENING + quote, _CLOSING + quote
    return kinds


@lru_cache(1 << 16)
def _kind(token: str) -> str:
    if is_unspaced(token):
        return _UNSPACED
    if is_placeholder(token):
        return _WORD
    if token.startswith("'") or token.endswith("'") or not any(map(str.isalnum, token)):
        return token
    return _NUMBER if token[-1].isdigit() else _WORD


def _leans_right(kind: str) -> bool:
    is_elision = kind.endswith("'") and kind[0].isalpha() and not kind.startswith(_CLOSING)
    return is_elision or kind.startswith(_OPENING) or kind in "¿¡$£/" or unicodedata.category(kind[0]) in ("Ps", "Pi")


def _leans_left(kind: str) -> bool:
    return kind.startswith((_CLOSING, *"'.,;:!?%…/。、，،؟।")) or unicodedata.category(kind[0]) in ("Pe", "Pf")
