"""A sentence made ready to translate, with what is needed to undo that."""

from dataclasses import dataclass
from typing import NamedTuple

from hiero.text.tokens import is_placeholder


class Piece(NamedTuple):
    token: str
    spelling: str  # in the raw line; for each part of a compound, the whole compound
    joined: bool  # no space came before it
    parts: tuple[str, ...] = ()  # the tokens of the compound that it is a part of


@dataclass(frozen=True)
class Prepared:
    pieces: list[Piece]
    # How its case departs from the habits of its language's training text.
    marked: frozenset[str] = frozenset()  # spellings with unexpected capitals
    all_capitals: bool = False
    starts_small: bool = False

    @property
    def tokens(self) -> list[str]:
        return [piece.token for piece in self.pieces]

    @property
    def placeholders(self) -> list[int]:
        """The positions of inline tags and fields."""
        return [position for position, piece in enumerate(self.pieces) if is_placeholder(piece.token)]
