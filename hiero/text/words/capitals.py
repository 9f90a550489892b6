"""The case of a translation: each word follows the source word that it is linked to, unless the languages differ.

What the source says about a word is a *cue*. Linked pairs show how often the target language answers each cue with
capitals.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

from hiero.store import Parts
from hiero.text.prepared import Fixed, Piece, Word
from hiero.text.tokens import is_tag, is_word
from hiero.text.words.casing import (
    BEFORE_SENTENCES,
    LONGEST_SMALL_WORD,
    STOPS,
    Casing,
    capitalised,
    is_heading,
    is_title,
    upper,
)

# Of a word: it has a capital that it usually lacks; it is in a heading; it is in capitals that it usually lacks.
_NAME, _HEADING, _SHOUTED = "name", "heading", "shouted"
# Of the place where a sentence starts, or may: how the source starts there.
_CAPITAL, _SMALL, _UNCASED, _UNCASED_SENTENCE = "capital", "small", "uncased", "uncased sentence"
_OVERRULING_SHARE = 2 / 3  # of the pairs, that must go against how the source starts
_PRIOR_COUNT = 2
_LONGEST_ACRONYM = 4
_SHOUTED_LINE, _SHORTEST_SENTENCE = "shouted-line", 3


class Cues(NamedTuple):
    words: list[str]  # for each piece, or ""
    line: str  # for a word that has no link
    start: str
    after: dict[int, str]  # by the place of a sign that a sentence may follow
    spelt: set[int]  # the places of words that keep their capitals when they are copied

    def counted_as(self, cue: str) -> str:
        """That acronyms become small words says nothing of a whole sentence in capitals."""
        return _SHOUTED_LINE if cue == _SHOUTED == self.line and len(self.words) >= _SHORTEST_SENTENCE else cue


def read_cues(pieces: Sequence[Piece], casing: Casing | None) -> Cues:
    """`casing` is the source language's."""
    words = [""] * len(pieces)
    after: dict[int, str] = {}
    spelt: set[int] = set()
    if not casing or casing.all_capitals:
        return Cues(words, "", _UNCASED, after, spelt)
    start, cased = "", []
    signs: list[int] = []  # since the last word
    for at, piece in enumerate(pieces):
        token, spelling, _, parts, stand_in, _ = piece
        if (stand_in and _is_unseen(piece)) or not (token.isalpha() or is_word(token)):
            signs += [at] * ((stand_in or token) in BEFORE_SENTENCES)
            continue
        opening = ""
        if not stand_in and token.islower():
            cased.append(at)
            if spelling.islower():
                opening = _SMALL * spelling[0].isalpha()
            elif parts and token != parts[0]:
                words[at] = words[at - 1] if spelling.isupper() or (spelling.istitle() and "-" in spelling) else ""
            else:
                follows_stop = bool(signs) and any(pieces[sign].token in STOPS for sign in signs)
                words[at], opening, is_spelt = _read_capitals(piece, casing, not start or follows_stop, bool(signs))
                if is_spelt:
                    spelt.add(at)
        if signs:
            after.update(dict.fromkeys(signs if opening else (), opening))
            signs = []
        start = start or opening or (_UNCASED_SENTENCE if pieces[-1].token in STOPS else _UNCASED)
    line = ""
    if _SHOUTED in words and all(pieces[at].spelling.isupper() for at in cased):
        line = _SHOUTED
    elif _NAME in words and _is_heading([pieces[at].spelling for at in cased]):
        line = _HEADING
    if line:
        words = [cue if cue == _SHOUTED else line for cue in words]
    return Cues(words, line, start or _UNCASED, after, spelt)


def _is_heading(words: Sequence[str]) -> bool:
    small = [word for word in words if word.islower()]
    long = sum(len(word) > LONGEST_SMALL_WORD for word in small)
    return not words[0].islower() and bool(is_heading(len(words) - len(small), len(small), long))


def _read_capitals(piece: Piece, casing: Casing, opens: bool, may_open: bool) -> tuple[str, str, bool]:
    """The word's cue, that of a sentence which starts with it, and whether a copy keeps its spelling."""
    spelling, usual = piece.spelling, casing.usual_spelling(piece.token)
    is_unusual = usual is not None and usual.islower()
    if spelling.isupper() and sum(map(str.isalpha, spelling)) > 1:
        return _SHOUTED * (not (usual or "").isupper()), _CAPITAL * opens, True
    if not (spelling.istitle() or is_title(spelling)):
        return "", _CAPITAL * (opens and spelling[0].isupper()), True
    if opens or (may_open and is_unusual):
        return "", _CAPITAL, False
    if casing.capitalises_nouns:
        is_unusual = is_unusual and not piece.parts
        return _NAME * is_unusual, "", is_unusual
    return _NAME * ((is_unusual or usual is None) and spelling[1:2].isalpha()), "", spelling[1:2].isalpha() or not usual


class Capitals:
    """For a cue, and for a cue and a word: how often the target's word stayed small, and how often not."""

    def __init__(self, counts: dict[str, list[int]]) -> None:
        self._counts = counts

    @classmethod
    def learn(cls, pairs: Iterable[tuple[Cues, Sequence[Word], Sequence[Piece]]], casing: Casing) -> Self:
        """From the source's cues, and the target's words both with their links and as they were spelt."""
        seen = Counter[tuple[str, bool]]()
        for cues, words, pieces in pairs:
            shown = [at for at, piece in enumerate(pieces) if not _is_unseen(piece)]
            for number, cue, opening in _places([words[at] for at in shown], cues):
                token, spelling = pieces[shown[number]][:2]
                if token.isalpha() and (casing.usual_spelling(token) or "").islower():
                    if cue == _SHOUTED or (cue and opening is None):
                        is_raised = spelling.isupper() if cue == _SHOUTED else not spelling.islower()
                        key = cues.counted_as(cue)
                        seen.update([(key, is_raised), (f"{key} {token}", is_raised)])
                    elif opening:
                        seen[opening, not spelling.islower()] += 1
        return cls({key: [seen[key, False], seen[key, True]] for key, _ in seen})

    def spell(
        self, words: Sequence[Word], pieces: Sequence[Piece], source: Casing | None, casing: Casing, dotless: bool
    ) -> list[str]:
        """`pieces` and `source` are of the sentence that the words translate."""
        cues, spellings = read_cues(pieces, source), [word.token for word in words]
        shown = [at for at, word in enumerate(words) if not (isinstance(word, Fixed) and _is_hidden(word, pieces))]
        tokens = [words[at].token for at in shown]
        usual = casing.spellings_in_context(tokens)
        follows = casing.has_capitals or not (source and source.has_capitals)
        may_start_small = not casing.capitalises_nouns and source is not None and source.has_capitals
        for number, cue, opening in _places([words[at] for at in shown], cues):
            token, link = words[shown[number]]
            spelling, is_copy = usual[number] or token, False
            if link is not None:
                piece = pieces[link]
                is_copy = piece.token == token and not piece.parts
                is_named = link in cues.spelt and (spelling.islower() or not piece.spelling.istitle())
                if is_copy and (not usual[number] or is_named or (opening == _SMALL and may_start_small)):
                    spelling = piece.spelling
                elif usual[number] and spelling.isupper() and len(token) > _LONGEST_ACRONYM and cue != _SHOUTED:
                    spelling = casing.unshouted(token) or spelling
                if cue == _SHOUTED != cues.line and token.startswith(f"{piece.token}-"):
                    spelling, cue = piece.spelling + spelling[len(piece.token) :], ""
            if cue and self._raises(cues.counted_as(cue), token, follows and cue != _HEADING):
                spelling = (upper if cue == _SHOUTED else capitalised)(spelling, dotless and not is_copy)
            if opening == "":
                opens = casing.opens_sentence(tokens[max(number - 2, 0) : number])
            else:
                opens = opening is not None and self._opens(opening, source, casing, follows)
            spellings[shown[number]] = capitalised(spelling, dotless) if opens else spelling
        return spellings

    def _opens(self, cue: str, source: Casing | None, casing: Casing, follows: bool) -> bool:
        kind = cue.partition("\t")[0]
        if kind == _CAPITAL:
            expected = follows
        else:
            is_telling = kind == _SMALL and source is not None and source.has_capitals
            expected = casing.capitalises_lines and not is_telling
        counts = self._counts.get(cue, [0, 0])
        share = _OVERRULING_SHARE if kind in (_CAPITAL, _SMALL) else 1 / 2
        return expected != (counts[not expected] > share * (sum(counts) + _PRIOR_COUNT))

    def _raises(self, cue: str, token: str, expected: bool) -> bool:
        rate = float(expected)
        for key in cue, f"{cue} {token}":
            small, raised = self._counts.get(key, (0, 0))
            rate = (raised + _PRIOR_COUNT * rate) / (small + raised + _PRIOR_COUNT)
        return rate > 1 / 2

    def to_parts(self) -> Parts:
        return dict(self._counts)


def _is_unseen(piece: Piece) -> bool:
    return bool(piece.stand_in) and (piece.is_markup or piece.stand_in.startswith(("<", "{%", "{#")))


def _is_hidden(word: Fixed, source: Sequence[Piece]) -> bool:
    return is_tag(word.token) if word.source is None else _is_unseen(source[word.source])


def _places(words: Sequence[Word], cues: Cues) -> Iterator[tuple[int, str, str | None]]:
    """Each word that is not fixed, its cue, and its place's: None inside a sentence, "" if the source has none."""
    opening: str | None = cues.start
    is_first = True
    for at, word in enumerate(words):
        token, link = word
        if token.isalpha() or is_word(token):
            if not isinstance(word, Fixed):
                yield at, cues.line if link is None else cues.words[link], opening
            opening, is_first = None, False
        elif not is_first and token in BEFORE_SENTENCES:
            cue = cues.after.get(-1 if link is None else link)
            opening = f"{cue}\t{token}" if cue else opening or ""
