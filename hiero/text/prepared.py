"""A line as the sum of its tokens, and the words of its translation."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from hiero.text.tokens import is_placeholder


class Mark(NamedTuple):
    """Of a piece that is one half of a pair."""

    reach: int  # how many pieces on its partner is; less than 0 if it closes
    opening: str
    closing: str


class Piece(NamedTuple):
    token: str
    spelling: str  # in the raw line; for each part of a word that was split, the whole word
    gap: str  # the white space before it, exactly
    parts: tuple[str, ...] = ()  # the tokens of the split word that it is a part of
    stand_in: str = ""  # if it is carried whole and not translated: the token that the model sees in its place
    mark: Mark | None = None

    @property
    def joined(self) -> bool:
        return not self.gap

    @property
    def is_markup(self) -> bool:
        """Whether it is a paired tag or the like, which a reader does not see."""
        return bool(self.mark and self.stand_in)


_stand_in_of, _mark_of = attrgetter("stand_in"), attrgetter("mark")


class Word(NamedTuple):
    """A token of a translation, and the place of the source's piece that it translates."""

    token: str
    source: int | None


class Fixed(Word):
    """Its token is raw text, which is written as it is."""


@dataclass
class Prepared:
    pieces: list[Piece]
    tail: str = ""  # the white space after the last
    tokenizer: object = field(default=None, compare=False, repr=False)  # that cut it, and knows its language's habits

    @property
    def tokens(self) -> list[str]:
        return [piece.token for piece in self.pieces]

    @property
    def placeholders(self) -> list[int]:
        """The positions of inline tags and fields."""
        return [position for position, piece in enumerate(self.pieces) if is_placeholder(piece.token)]


def has_markers(pieces: Sequence[Piece]) -> bool:
    """Whether any is carried, or is one half of a pair."""
    return any(map(_stand_in_of, pieces)) or any(map(_mark_of, pieces))


def word_starts(pieces: Sequence[Piece]) -> Iterator[int]:
    """A word that was split is one word."""
    position = 0
    while position < len(pieces):
        yield position
        position += len(pieces[position].parts) or 1


def offsets(pieces: Sequence[Piece], start: int = 0) -> list[tuple[int, int]]:
    """Where each piece is in the line. The parts of a word all have the word's place."""
    spans: list[tuple[int, int]] = []
    for at in word_starts(pieces):
        start += len(pieces[at].gap) + len(pieces[at].spelling)
        spans += [(start - len(pieces[at].spelling), start)] * (len(pieces[at].parts) or 1)
    return spans


def link_copies(tokens: Sequence[str], pieces: Sequence[Piece]) -> list[Word]:
    """For want of a derivation's links: each token to the next piece that is the same, or that it stands in for."""
    waiting = defaultdict[str, deque[int]](deque)
    words, given = list[Word](), set(tokens)
    for at, piece in enumerate(pieces):
        waiting[piece.token if piece.token in given else piece.stand_in].append(at)
    for token in tokens:
        if places := waiting[token]:
            at = places.popleft()
            is_fixed = pieces[at].stand_in or pieces[at].mark
            words.append(Fixed(pieces[at].spelling, at) if is_fixed else Word(token, at))
        else:
            words.append(Word(token, None))
    return words
