"""How one language uses capitals, learned from raw text.

A word has a usual spelling and perhaps a rival. The words on either side give odds for the rival, and the
punctuation before it gives odds for a capital that starts a sentence. Tags are looked through.
"""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hiero.store import Parts
from hiero.text.corpus import Corpus, offsets_of
from hiero.text.tokens import is_tag, is_word
from hiero.text.vocabulary import Vocabulary
from hiero.text.words.odds import Odds

_EDGE, _UNKNOWN = -2, -1  # in place of a word's number
STOPS = frozenset(".!?")
BEFORE_SENTENCES = STOPS | {*":…\"“”«»„'‘()¿¡-–—•。", "..."}
LONGEST_SMALL_WORD = 3  # in a heading, such as `for`
_STOP_ODDS = 2.0  # for a capital after a stop, and against one elsewhere, until the text says otherwise
_NOUN_CAPITALS = 0.15  # a larger share of capitalised words, within sentences, means that nouns have capitals
_HEADING_WEIGHT = 0.1  # of a capital in a heading, as evidence of the word's usual spelling
_ENDING = 4  # letters, which tell a noun
_SAMPLED_WORDS = 2000
_CACHED_WORDS = 1 << 15
_DOTLESS_LANGUAGES = ("tr", "az", "crh", "gag")
_DOTLESS_SHARE = 0.03  # of words with an ı, in a text that has no language code
_COMBINING_DOT = "\u0307"


def has_dotless_i(words: Sequence[str], language: str | None = None) -> bool:
    """Whether the capital of `i` is `İ`, and that of `ı` is `I`."""
    return language in _DOTLESS_LANGUAGES or sum("ı" in word for word in words) > _DOTLESS_SHARE * len(words)


def fold(spelling: str, dotless: bool) -> str:
    """The form that is translated: composed (NFC), in lower case, with one kind of apostrophe and no soft hyphens."""
    text = unicodedata.normalize("NFC", spelling).replace("İ", "i")
    return (text.replace("I", "ı") if dotless else text).lower().replace("’", "'").replace("\xad", "") or spelling


def fold_as_format_1(spelling: str) -> str:
    return fold(spelling.replace("İ", "i" + _COMBINING_DOT), dotless=False)


def upper(spelling: str, dotless: bool) -> str:
    return (spelling.replace("i", "İ") if dotless else spelling).upper()


def capitalised(spelling: str, dotless: bool) -> str:
    """Unless its first part has a capital already, as `iPhone` has."""
    at = _first_letter(spelling)
    if not spelling.partition("-")[0].islower() or any(map(str.isdigit, spelling[:at])):
        return spelling
    return spelling[:at] + ("İ" if dotless and spelling[at] == "i" else spelling[at].title()) + spelling[at + 1 :]


def is_title(spelling: str) -> bool:
    at = _first_letter(spelling)
    return spelling[at : at + 1].istitle() and spelling[at + 1 :] == spelling[at + 1 :].lower()


def is_heading(titles: Any, small: Any, long_and_small: Any) -> Any:
    """From a line's counts of words, or arrays of them."""
    return (long_and_small == 0) & (2 * small <= titles)


def _first_letter(spelling: str) -> int:
    return 0 if spelling[:1].isalpha() else next((at for at, sign in enumerate(spelling) if sign.isalpha()), 0)


class _Occurrences:
    """The training text's tokens in their contexts: each array has one entry a token."""

    def __init__(self, text: Corpus, word_of: NDArray[np.int32]) -> None:
        self._forms, self.spelling = list(text.vocabulary), text.words
        shown = ~self.are(is_tag)
        self.spelling, offsets = text.words[shown], offsets_of(shown.astype(np.int64))[text.offsets]
        filled = np.diff(offsets) > 0
        starts, ends = offsets[:-1][filled], offsets[1:][filled]
        self.word = word_of[self.spelling]
        self.before, self.after = np.roll(self.word, 1), np.roll(self.word, -1)
        self.before[starts] = self.after[ends - 1] = _EDGE
        self.is_title, self.is_small = self.are(is_title), self.are(lambda form: form.islower() and form[0] not in "%⟨")

        places = np.flatnonzero(self.are(is_word))
        leads = np.searchsorted(places, starts)
        self.is_first = np.zeros(len(self.word), bool)
        self.is_first[places[leads[leads < len(places)]]] = True
        self.may_open = np.roll(self.are(BEFORE_SENTENCES.__contains__), 1) & ~self.is_first
        self.is_inside = ~self.is_first & ~self.may_open

        lines = np.repeat(np.arange(len(filled)), np.diff(offsets))
        kinds = self.is_title, self.is_small, self.is_small & self.are(lambda form: len(form) > LONGEST_SMALL_WORD)
        self.in_heading = is_heading(*(np.bincount(lines[kind], minlength=len(filled)) for kind in kinds))[lines]

    def are(self, test: Callable[[str], bool]) -> NDArray[np.bool_]:
        return np.fromiter(map(test, self._forms), bool, len(self._forms))[self.spelling]

    def rival_odds(self, rival: NDArray[np.int32]) -> Odds:
        at = np.flatnonzero(self.is_inside & ~self.in_heading & (rival[self.word] >= 0))
        features = _rival_features(*(words[at].astype(np.int64) for words in (self.before, self.word, self.after)))
        return Odds.learn(features, self.spelling[at] == rival[self.word[at]])

    def capital_odds(self, optional: NDArray[np.bool_], capitalises_lines: bool) -> Odds:
        at, is_stop = np.flatnonzero(optional & self.may_open), self.are(STOPS.__contains__)
        features = _capital_features(self.before[at - 1].astype(np.int64), self.before[at].astype(np.int64))
        expected = (is_stop[at - 1] | is_stop[at - 2]) & capitalises_lines
        return Odds.learn(features, self.is_title[at], np.where(expected, _STOP_ODDS, -_STOP_ODDS))


@dataclass(frozen=True, eq=False)
class Casing:
    words: Vocabulary  # folded
    spellings: Vocabulary
    usual: NDArray[np.int32]  # for each word, a spelling
    rival: NDArray[np.int32]  # -1 if there is none
    rival_odds: Odds
    capital_odds: Odds
    capitalises_lines: bool
    capitalises_nouns: bool
    all_capitals: bool

    @classmethod
    def learn(cls, text: Corpus, words: Vocabulary, word_of: NDArray[np.int32]) -> Self:
        """`text` holds spellings, and `word_of` gives each one's number in `words`."""
        seen, spellings = _Occurrences(text, word_of), Vocabulary(text.vocabulary)
        capitalises_nouns = _share(seen.is_title[seen.is_inside & ~seen.in_heading]) > _NOUN_CAPITALS
        # A capital where a sentence may start says nothing about the word.
        weights = np.where(
            seen.is_title, seen.is_inside * np.where(seen.in_heading & (not capitalises_nouns), _HEADING_WEIGHT, 1), 1
        )
        usual, rival = _two_commonest(np.bincount(seen.spelling, weights, len(spellings)), word_of, len(words))
        endings = _noun_endings([spellings[each] for each in usual[usual >= 0].tolist()] if capitalises_nouns else [])
        for word in np.flatnonzero(usual < 0).tolist():
            is_noun = words[word][-_ENDING:] in endings
            usual[word] = spellings.add(capitalised(words[word], False) if is_noun else words[word])
        is_plain = seen.is_title | seen.is_small
        optional = is_plain & np.fromiter(map(str.islower, spellings), bool)[usual][seen.word]
        capitalises_lines = _share(seen.is_title[optional & seen.is_first]) > 0.5
        return cls(
            words,
            spellings,
            usual,
            rival,
            seen.rival_odds(rival),
            seen.capital_odds(optional, capitalises_lines),
            capitalises_lines,
            capitalises_nouns=capitalises_nouns,
            all_capitals=bool(seen.are(str.isupper).sum() > is_plain.sum()),
        )

    @cached_property
    def has_capitals(self) -> bool:
        return any(spelling != spelling.lower() for spelling in self.some_spellings())

    def some_spellings(self) -> list[str]:
        return [self.spellings[at] for at in range(min(len(self.spellings), _SAMPLED_WORDS))]

    def usual_spelling(self, token: str) -> str | None:
        return self._entry(token)[1]

    @cached_property
    def _entry(self) -> Callable[[str], tuple[int, str | None, str | None]]:
        """A token's number, its usual spelling and its rival."""

        def entry(token: str) -> tuple[int, str | None, str | None]:
            if (word := self.words.find(token)) == _UNKNOWN:
                return word, None, None
            rival = self.rival.item(word)
            return word, self._spelling(self.usual.item(word)), self._spelling(rival) if rival >= 0 else None

        return lru_cache(_CACHED_WORDS)(entry)

    def unshouted(self, token: str) -> str | None:
        """The commonest spelling that is not all in capitals."""
        return next((spelling for spelling in self._entry(token)[1:] if spelling and not spelling.isupper()), None)

    def spellings_in_context(self, tokens: Sequence[str]) -> list[str | None]:
        """As they would be inside a sentence; None for a token that the text lacks."""
        entries, spellings, before = [*map(self._entry, tokens), (_EDGE, None, None)], [], _EDGE
        for (word, usual, rival), (after, _, _) in pairwise(entries):
            wins = rival and self.rival_odds.favour(_rival_features(before, word, after))
            spellings.append(rival if wins else usual)
            before = word
        return spellings

    def opens_sentence(self, tokens: Sequence[str]) -> bool:
        """Whether a capital follows these tokens, the last of which is punctuation."""
        earlier, before = [_EDGE, *map(self.words.find, tokens[-2:])][-2:]
        expected = self.capitalises_lines and not STOPS.isdisjoint(tokens[-2:])
        return self.capital_odds.favour(_capital_features(earlier, before), _STOP_ODDS if expected else -_STOP_ODDS)

    def _spelling(self, number: int) -> str:
        return self.spellings[number].replace("i" + _COMBINING_DOT, "i")  # format 1 folded `İ` to both

    def to_parts(self) -> Parts:
        vocabularies = {"words": self.words.to_parts(), "spellings": self.spellings.to_parts()}
        odds = {"rival_odds": self.rival_odds.tables, "capital_odds": self.capital_odds.tables}
        return {name: getattr(self, name) for name in self.__dataclass_fields__} | vocabularies | odds

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        fields: Parts = parts | {name: Vocabulary.from_parts(parts[name]) for name in ("words", "spellings")}
        fields.update({name: Odds(parts[name]) for name in ("rival_odds", "capital_odds")})
        return cls(**fields)


# These three take word numbers, or arrays of them.
def _pair(first: Any, second: Any) -> Any:
    return ((first - _EDGE) << 32) + (second - _EDGE)


def _rival_features(before: Any, word: Any, after: Any) -> list[Any]:
    return [word, _pair(before, word), _pair(word, after)]


def _capital_features(earlier: Any, before: Any) -> list[Any]:
    return [before, _pair(earlier, before)]


def _two_commonest(
    counts: NDArray[Any], word_of: NDArray[np.int32], words: int
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """For each word its commonest spelling and the next, or -1."""
    ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    best = np.full((2, words), -1, np.int32)
    for row in best:
        found, places = np.unique(word_of[ranked], return_index=True)
        row[found] = ranked[places]
        ranked = np.delete(ranked, places)
    return best[0], best[1]


def _share(flags: NDArray[np.bool_]) -> float:
    return int(flags.sum()) / max(len(flags), 1)


def _noun_endings(spellings: Sequence[str]) -> set[str]:
    votes = Counter[str]()
    for spelling in spellings:
        votes[spelling[-_ENDING:].lower()] += 1 if spelling[0].isupper() else -1
    return {ending for ending, vote in votes.items() if vote > 0}
