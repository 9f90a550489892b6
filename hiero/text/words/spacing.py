"""The spaces of a translation: as in the source where that has the same signs, unless the languages differ."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Self

from hiero.store import Parts
from hiero.text.marks import DOUBLE_QUOTES, QUOTE_SIGNS, closes, is_markup, space_markup
from hiero.text.prepared import Fixed, Piece, Word
from hiero.text.segment import is_unspaced
from hiero.text.tokens import ADDRESS, CODE, OPTION, is_placeholder, is_word, read_tag

# Tokens are known by these kinds, except for punctuation and clitics, which stand for themselves.
_WORD, _NUMBER, _UNSPACED, _ANY = "word", "number", "unspaced", "any"
_WORDS = _WORD, _NUMBER
_OPENING, _CLOSING = "opening", "closing"
_GUILLEMETS = "«»"  # whose spaces depend on the language, and not on which end they are at

_UNLIKELY, _LIKELY = 0.1, 0.9
_CERTAIN = 0.95  # how sure the target's own text must be to overrule the source, where no pairs tell
_LEAST_PAIRS = 2
_IN_CODE = "-/\\_=+*@#$%&~"
_NO_BREAK = "\xa0\u202f"

Counts = dict[str, list[int]]  # for "left right": how often they were apart, and how often joined


class Spacing:
    def __init__(self, counts: Counts, linked: Counts | None = None, spaces: dict[str, str] | None = None) -> None:
        """`linked` counts by the source's spacing too. `spaces` has those beside a sign that are not the plain one."""
        self._counts, self._linked, self._spaces = counts, linked or {}, spaces or {}
        self._gap = lru_cache(1 << 14)(self._usual_gap)

    @classmethod
    def learn(cls, sentences: Iterable[Sequence[Piece]]) -> Self:
        seen = Counter[tuple[tuple[str, str], str]]()
        for pieces in sentences:
            if not any(piece.is_markup for piece in pieces):
                seen.update(zip(pairwise(map(_kind_of, pieces)), [piece.gap for piece in pieces[1:]], strict=True))
        counts: Counts = {}
        no_breaks = Counter[tuple[str, str]]()
        for ((left, right), gap), count in seen.items():
            # A join that one token explains, as in `?"`, is no evidence about the other.
            keys = [f"{left} {right}"]
            keys += [f"{left} {_ANY}"] * (not _leans_left(right)) + [f"{_ANY} {right}"] * (not _leans_right(left))
            for key in keys:
                counts.setdefault(key, [0, 0])[not gap] += count
                no_breaks[key, gap] += count * (len(gap) == 1 and gap in _NO_BREAK)
        spaces = {key: gap for (key, gap), count in no_breaks.items() if count > counts[key][0] / 2}
        return cls(counts, None, spaces)

    def with_pairs(self, pairs: Iterable[tuple[Sequence[Piece], Sequence[Word], Sequence[Piece]]]) -> Self:
        """From the source's pieces, and the target's both with their links and as they were spaced."""
        linked: Counts = {}
        for source, words, pieces in pairs:
            kinds = list(map(_kind_of, pieces))
            for at in range(1, len(words)):
                left, right = kinds[at - 1 : at + 1]
                if not left == right == _WORD and (cue := _source_gap(words[at - 1], words[at], source)) is not None:
                    linked.setdefault(f"{left} {right} {not cue}", [0, 0])[pieces[at].joined] += 1
        return type(self)(self._counts, linked, self._spaces)

    def gaps(self, words: Sequence[Word], source: Sequence[Piece]) -> list[str]:
        """What comes before each word."""
        kinds = [_linked_kind(word, source) if isinstance(word, Fixed) else _kind(word.token) for word in words]
        kinds = kinds if QUOTE_SIGNS.isdisjoint(kinds) else _with_halves(kinds)
        gaps, last = [""] * len(words), None  # `last` is the word before any markup
        copies = 0  # in a row, up to this word
        has_markup = follows_plain = False
        for at, word in enumerate(words):
            copies = copies + 1 if _is_copy(word, source) else 0
            if isinstance(word, Fixed) and is_markup(word, source):
                has_markup = True
                continue
            is_plain = not copies and kinds[at] == _WORD
            if is_plain and follows_plain:
                gaps[at] = " "
            elif last is not None:
                gaps[at] = self._between(words[last], word, kinds[last], kinds[at], source, at - last > 1)
                if not gaps[at] and (
                    _would_make_number(words, last, at, gaps) or _would_change_code(words[last], word, source)
                ):
                    gaps[at] = " "
            if copies > 2 and _stay_together(words[at - 2 : at + 1], source):
                gaps[at - 1 : at + 1] = "", ""
            last, follows_plain = at, is_plain
        if has_markup:
            space_markup(words, source, gaps)
        return gaps

    def _between(self, a: Word, b: Word, left: str, right: str, source: Sequence[Piece], has_markup: bool) -> str:
        if left == right == _WORD and a.source is b.source is None:
            return " "
        cue = None if has_markup else _source_gap(a, b, source)
        if left in _WORDS and right in _WORDS:
            return " " if cue is None else cue
        if cue is not None and left == right == _UNSPACED:
            return cue
        if cue == "" and (_is_carried(a, source) or _is_carried(b, source)):
            return cue
        gap = self._gap(left, right, None if cue is None else not cue)
        return cue if gap == " " and cue else gap

    def _usual_gap(self, left: str, right: str, joined_in_source: bool | None) -> str:
        keys = f"{left} {right}", f"{left} {_ANY}", f"{_ANY} {right}"
        by_left = self._rate(keys[1], _LIKELY if _leans_right(left) else _UNLIKELY)
        by_right = self._rate(keys[2], _LIKELY if _leans_left(right) else _UNLIKELY)
        faces_away = left in ".,;:!?" and _leans_right(right)
        chance = self._rate(keys[0], _UNLIKELY if faces_away else min(max(by_left, by_right, _UNLIKELY), _LIKELY))
        apart, joined = self._linked.get(f"{left} {right} {joined_in_source}", (0, 0))
        if joined_in_source is None:
            joins = chance > 1 / 2
        elif apart + joined >= _LEAST_PAIRS:
            joins = joined + joined_in_source > apart + (not joined_in_source)
        else:
            joins = chance > (1 - _CERTAIN if joined_in_source else _CERTAIN)
        return "" if joins else next((self._spaces[key] for key in keys if key in self._spaces), " ")

    def _rate(self, key: str, prior: float) -> float:
        apart, joined = self._counts.get(key, (0, 0))
        return (joined + prior) / (apart + joined + 1)

    def to_parts(self) -> Parts:
        return {"counts": self._counts, "linked": self._linked, "spaces": self._spaces}


def _is_carried(word: Word, source: Sequence[Piece]) -> bool:
    return word.source is not None and isinstance(word, Fixed) and bool(source[word.source].stand_in)


def _is_copy(word: Word, source: Sequence[Piece]) -> bool:
    if word.source is None:
        return False
    piece = source[word.source]
    return word.token == piece.spelling if isinstance(word, Fixed) else word.token == piece.token and not piece.parts


def _stay_together(words: Sequence[Word], source: Sequence[Piece]) -> bool:
    """Whether three copies are two words and the sign between them, as in `[X,1]`."""
    first = words[0].source
    if first is None or words[2].source != first + 2 or source[first + 1].gap or source[first + 2].gap:
        return False
    return is_word(words[0].token) and is_word(words[2].token) and words[1].source == first + 1


def _source_gap(a: Word, b: Word, source: Sequence[Piece]) -> str | None:
    """Between the same two tokens; or beside the same sign or carried run, where both sentences have a word there."""
    first, second = _is_copy(a, source), _is_copy(b, source)
    if first and second and b.source == (a.source or 0) + 1:
        return source[b.source].gap
    for is_copy, word, other, step in (second, b, a, -1), (first, a, b, 1):
        if not (is_copy and word.source is not None and 0 <= (beside := word.source + step) < len(source)):
            continue
        gap, mark = source[max(word.source, beside)].gap, source[word.source].mark
        if mark and (mark.reach > 0) == (step > 0):  # the inner side
            return gap
        # A sign touches whatever word comes to stand there; a field only the translation of what it touched.
        holds = not is_word(word.token) or (_is_carried(word, source) and (gap or other.source == beside))
        if (
            holds
            and not source[beside].is_markup
            and _kind(other.token) in _WORDS
            and _kind_of(source[beside]) in _WORDS
        ):
            return gap
    return None


def stray_hyphens(words: Sequence[Word], source: Sequence[Piece]) -> Iterator[int]:
    """Those that the source lacks, and that join nothing or would change code: `--force-Option` is another option."""
    for at, (token, link) in enumerate(words):
        if token == "-" and (link is None or is_word(source[link].token)):
            is_loose = not 0 < at < len(words) - 1 or words[at - 1].token in "-,:(" or words[at + 1].token in "./:)"
            if is_loose or any(_is_code(word, source) for word in words[at - 1 : at + 2]):
                yield at


def _is_code(word: Word, source: Sequence[Piece]) -> bool:
    return _is_carried(word, source) and source[word.source or 0].stand_in in (OPTION, ADDRESS, CODE)


def _would_change_code(a: Word, b: Word, source: Sequence[Piece]) -> bool:
    """Only punctuation may touch an option, a path or an address, unless the source has more."""
    if a.source is not None and b.source == a.source + 1 and source[b.source].joined:
        return False
    for word, other, beside in (a, b.token, b.token[0]), (b, a.token, a.token[-1]):
        would_extend = beside in _IN_CODE or (beside.isalnum() and not is_unspaced(other)) or beside == ":" != other
        if would_extend and _is_code(word, source):
            return True
    return False


def _would_make_number(words: Sequence[Word], last: int, at: int, gaps: Sequence[str]) -> bool:
    """As `1`, `,` and `5` would, unless the source has them so."""
    first = last - (last > 0 and not gaps[last] and words[last].token in "-.,:/")
    if not (words[at].token[0].isdigit() and words[first].token[-1].isdigit()):
        return False
    return words[first].source is None or words[at].source != (words[first].source or 0) + at - first


def _kind_of(piece: Piece) -> str:
    return _half_kind(piece.token, piece.mark.reach > 0) if piece.mark else _kind(piece.token, bool(piece.stand_in))


def _linked_kind(word: Fixed, source: Sequence[Piece]) -> str:
    if word.source is not None and (mark := source[word.source].mark):
        return _half_kind(word.token, mark.reach > 0)
    return _kind(word.token, True)


def _with_halves(kinds: list[str]) -> list[str]:
    """The kinds, with quotation marks told apart by their turns where the source does not tell."""
    opening = None
    for at in [at for at, kind in enumerate(kinds) if kind in QUOTE_SIGNS]:
        if opening is not None and closes(kinds[opening], kinds[at]):
            kinds[opening], kinds[at] = _half_kind(kinds[opening], True), _half_kind(kinds[at], False)
            opening = None
        elif opening is None or kinds[at] != "'":
            opening = at
    return kinds


def _half_kind(token: str, opens: bool) -> str:
    sign = token.replace("’", "'")
    return (_OPENING if opens else _CLOSING) + sign if sign in QUOTE_SIGNS and sign not in _GUILLEMETS else sign


@lru_cache(1 << 16)
def _kind(token: str, is_whole: bool = False) -> str:
    if is_unspaced(token):
        return _UNSPACED
    if tag := not is_whole and read_tag(token):
        return {"start": _OPENING, "end": _CLOSING}.get(tag.kind, _WORD)
    if (is_whole and token.strip(".…)]")) or is_placeholder(token):
        return _WORD
    if not is_word(token) or token[0] in "':" or token[-1] == "'":
        return token
    return _NUMBER if token[-1].isdigit() else _WORD


def _leans_right(kind: str) -> bool:
    is_elision = kind.endswith("'") and kind[0].isalpha() and not kind.startswith(_CLOSING)
    return is_elision or kind.startswith(_OPENING) or kind in "¿¡$£/" or unicodedata.category(kind[0]) in ("Ps", "Pi")


def _leans_left(kind: str) -> bool:
    return kind.startswith((_CLOSING, *"'.,;:!?%…/。、，،؟।")) or unicodedata.category(kind[0]) in ("Pe", "Pf")


def commonest_quotes(counts: Counts) -> str | None:
    """The two double quotation marks that the counts of a model of format 1 show most."""

    def count(marks: str) -> int:
        opening, closing = (_half_kind(mark, not at) if mark == '"' else mark for at, mark in enumerate(marks))
        beside = (counts.get(key, [0, 0]) for key in (f"{opening} {_WORD}", f"{_WORD} {closing}"))
        return min(joined + apart * (marks == _GUILLEMETS) for apart, joined in beside)

    return best if count(best := max(DOUBLE_QUOTES, key=count)) > 0 else None
