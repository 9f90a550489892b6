"""Text as a string of letters, for spelling, pronouncing and transliterating."""

import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, ClassVar, Self

from hiero.store import Parts
from hiero.text.prepared import Fixed, Piece, Prepared, Word
from hiero.text.tokenizer import TextOptions, Tokenizer, Written
from hiero.text.tokens import GRAPHEMES, cut_at_placeholders, with_spaces

SPACE = "▁"  # the token for a space between characters
# Round each line of characters in a corpus, so that a rule can ask for the start or the end. No grapheme is like them.
EDGES = "^^", "$$"
_LITERAL_SPACE_SIGN = "\\" + SPACE
_SPELLINGS = {SPACE: " ", _LITERAL_SPACE_SIGN: SPACE}
_ESCAPED = {symbol: "\\" + symbol for symbol in (*EDGES, SPACE)}
_UNESCAPED = {token: symbol for symbol, token in _ESCAPED.items()}
_LEAST_COUNT = 3  # of a unit that stays whole; the rarer ones teach the model the parts that unseen ones fall back to
_LONGEST_PART = 8  # code points
# Text in symbols has, on average, this many in a line and fewer graphemes than this in each;
_LEAST_SYMBOLS, _LONGEST_SYMBOL = 2, 2.5
_MOST_SYMBOLS, _USUAL_SHARE = 300, 0.98  # and so many kinds make up this share of it


class Characters(Tokenizer):
    """Graphemes in composed form (NFC), with their case. A rare one is cut into its parts. Placeholders stay whole."""

    name = "chars"
    edges = EDGES
    spells = True
    # Spelling hardly reorders, has few symbols, and needs long contexts.
    presets: ClassVar[Mapping[str, Any]] = {
        "grammar": "index",
        "align": {"method": "hmm", "null_probability": 0.08},
        "lm": {"order": 7},
        "class_lm": {"classes": 0},
        "extract": {"max_gaps": 0, "loose": True, "max_symbols": 7, "max_targets": 30, "least_share": 0, "sample": 300},
        "search": {"pop_limit": 50},
        "span_model": False,
        "tune": {"method": "mert", "restarts": 3, "metric": "accuracy", "rounds": 4, "kbest": 50},
        "rerank": False,
        "features": {"joint-ngrams": {}, "tagger": {}, "known-words": {}},
        "mbr": {"kbest": 0},
    }

    def __init__(self, common: Iterable[str] | None = None) -> None:
        """Only the `common` units are kept whole; without them, all are."""
        self._common = None if common is None else frozenset(common)

    @classmethod
    def learn(cls, lines: Sequence[str], options: TextOptions) -> Self:
        counts = Counter(unit for line in lines for unit in cls._units(_composed(line)))
        common = (unit for unit, count in counts.items() if count >= _LEAST_COUNT or unit.isdecimal())
        return cls(common) if lines else cls()

    @staticmethod
    def _units(text: str) -> list[str]:
        units: list[str] = GRAPHEMES.findall(text)
        return units

    def _tokens(self, grapheme: str) -> list[str]:
        if grapheme == SPACE:
            return [_LITERAL_SPACE_SIGN]
        return [part for unit in self._units(_composed(grapheme)) for part in self._parts(unit)]

    def _parts(self, unit: str) -> list[str]:
        """The longest start of it that is common, and so on; what is in no common start is a code point."""
        if self._common is None or unit in self._common or unit.lower() in self._common:
            return [unit]
        rest, parts = unicodedata.normalize("NFD", unit), []
        while rest:
            sizes = range(min(len(rest), _LONGEST_PART), 1, -1)
            size = next((size for size in sizes if _composed(rest[:size]) in self._common), 1)
            parts.append(_composed(rest[:size]))
            rest = rest[size:]
        return parts

    def split(self, word: str) -> list[str]:
        return [piece.token for piece in self.prepare(word).pieces]

    def join(self, tokens: Sequence[str]) -> str:
        return _composed("".join([_SPELLINGS.get(token) or with_spaces(token) for token in tokens]))

    def prepare(self, line: str) -> Prepared:
        pieces: list[Piece] = []
        for gap, text, placeholder in cut_at_placeholders(line):
            if gap and pieces:
                pieces.append(Piece(SPACE, gap, ""))
                gap = ""
            for spelling in [text] if placeholder else GRAPHEMES.findall(text):
                tokens = (placeholder,) if placeholder else tuple(self._tokens(spelling))
                for token in tokens:
                    pieces.append(Piece(token, spelling, gap, tokens if len(tokens) > 1 else (), placeholder))
                    gap = ""
        return Prepared(pieces)

    def copied(self, pieces: Sequence[Piece]) -> Iterator[range]:
        """Numbers of several digits, if this side is written with digits: they have no spelling to change."""
        for _, run in groupby(enumerate(pieces), lambda each: each[1].token.isalnum()):
            places, digits = zip(*((at, piece.token) for at, piece in run), strict=True)
            if len(digits) > 1 and (number := "".join(digits)).isdecimal() and self._has_digits_like(number[0]):
                yield range(places[0], places[-1] + 1)

    def _has_digits_like(self, digit: str) -> bool:
        zero = ord(digit) - int(digit)
        return any(chr(zero + value) in (self._common or ()) for value in range(10))

    def write(self, words: Sequence[Word], source: Prepared) -> list[Written]:
        """Parts that compose are written by the first of them."""
        spellings: list[str] = []
        last = None
        for word in _without_stray_marks(words, source, self._common):
            text = word.token if isinstance(word, Fixed) else _SPELLINGS.get(word.token) or with_spaces(word.token)
            if isinstance(word, Fixed):
                last = None
            elif last is not None and not unicodedata.is_normalized("NFC", spellings[last] + text):
                spellings[last], text = _composed(spellings[last] + text), ""
            else:
                last = len(spellings)
            spellings.append(text)
        return [Written("", spelling) for spelling in spellings]

    def to_parts(self) -> Parts:
        return {"common": None if self._common is None else sorted(self._common)}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        return cls(parts.get("common"))


class CodePoints(Characters):
    """Composed code points, so that a vowel sign is a token apart from its consonant."""

    name = "code-points"

    @staticmethod
    def _units(text: str) -> list[str]:
        return list(text)


class Decomposed(Characters):
    """Code points in decomposed form (NFD): accents apart from their letters, and Hangul as jamo."""

    name = "decomposed"

    @staticmethod
    def _units(text: str) -> list[str]:
        return list(unicodedata.normalize("NFD", text))


class Symbols(Tokenizer):
    """Whatever lies between spaces, such as phones, as the letters of one word."""

    name = "symbols"
    edges = EDGES
    spells = True
    presets = Characters.presets

    def __init__(self, marks: Iterable[str] = ()) -> None:
        self.marks = sorted(marks)  # the combining marks that are symbols by themselves

    @classmethod
    def learn(cls, lines: Sequence[str], options: TextOptions) -> Self:
        return cls(filter(is_mark, {symbol for line in lines for symbol in line.split()}))

    def split(self, word: str) -> list[str]:
        return [_ESCAPED.get(word) or _composed(word)]

    def join(self, tokens: Sequence[str]) -> str:
        return " ".join(_UNESCAPED.get(token, token) for token in tokens if self._is_written(token))

    def write(self, words: Sequence[Word], source: Prepared) -> list[Written]:
        written, gap = [], ""
        for word in words:
            text = word.token if isinstance(word, Fixed) else self.join([word.token])
            written.append(Written(gap if text else "", text))
            gap = " " if text else gap
        return written

    def _is_written(self, token: str) -> bool:
        """A space or an unseen mark that was copied from the source is no symbol."""
        return token != SPACE and (token in self.marks or not is_mark(token))


def are_symbols(lines: Sequence[str]) -> bool:
    """Whether the text is plainly symbols between spaces: several to a line, short, and of few kinds."""
    counts = Counter(item for line in lines for item in line.split())
    total, size = counts.total(), sum(count * len(GRAPHEMES.findall(item)) for item, count in counts.items())
    usual = sum(count for _, count in counts.most_common(_MOST_SYMBOLS))
    return total >= _LEAST_SYMBOLS * len(lines) and size < _LONGEST_SYMBOL * total and usual > _USUAL_SHARE * total


def is_mark(token: str) -> bool:
    return len(token) == 1 and unicodedata.category(token).startswith("M")


def _without_stray_marks(words: Sequence[Word], source: Prepared, common: Container[str] | None) -> list[Word]:
    """A copied mark stays only on a letter that the source has too: it would mean nothing in another script."""
    kept, given = list(words), {token.lower() for token in source.tokens}
    for place, word in enumerate(words):
        is_copy = is_mark(word.token) and word.token in given and common is not None and word.token not in common
        if is_copy and not (place and kept[place - 1].token.lower() in given):
            kept[place] = Word("", word.source)
    return kept


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
