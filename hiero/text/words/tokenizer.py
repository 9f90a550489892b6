"""Words and punctuation in lower case, whose case and spacing are restored afterwards."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property, partial
from typing import Self

import numpy as np

from hiero.store import Parts
from hiero.text.corpus import Corpus
from hiero.text.marks import DOUBLE_QUOTES
from hiero.text.mnemonics import Mnemonic, take_mnemonic
from hiero.text.prepared import Fixed, Piece, Prepared, Word
from hiero.text.segment import choose_segmenter
from hiero.text.subwords import is_continuation
from hiero.text.tokenizer import LinkedPair, TextOptions, Tokenizer, Written
from hiero.text.tokens import STAND_INS, with_spaces
from hiero.text.vocabulary import Vocabulary
from hiero.text.words.capitals import Capitals, read_cues
from hiero.text.words.casing import Casing, fold, fold_as_format_1, has_dotless_i
from hiero.text.words.compounds import COMPOUNDING_LANGUAGES, Splitter, hyphens_stay
from hiero.text.words.cutting import Script
from hiero.text.words.habits import Habits, linked_words
from hiero.text.words.lexer import Lexer
from hiero.text.words.script import learn_script, script_of_format_1
from hiero.text.words.spacing import Spacing, commonest_quotes, stray_hyphens

_SAMPLE_LINES = 20_000
_NOTHING = Written("", "")


@dataclass(frozen=True, eq=False)
class Words(Tokenizer):
    name = "words"

    casing: Casing
    spacing: Spacing
    script: Script
    dotless: bool  # whether `I` is the capital of `ı`
    keep: Sequence[str] = ()
    segmenter: str | None = None
    splitter: Splitter | None = None
    is_format_1: bool = False
    # These two, and a part of `spacing`, are learned from linked pairs.
    capitals: Capitals = field(default_factory=lambda: Capitals({}))
    habits: Habits = field(default_factory=Habits)

    @classmethod
    def learn(cls, lines: Sequence[str], options: TextOptions) -> Self:
        sample, language = lines[:: len(lines) // _SAMPLE_LINES + 1], options.language
        raw = Corpus.from_lines(lines)
        chunks = list(raw.vocabulary)
        script, dotless = learn_script(chunks, options.letters), has_dotless_i(chunks, language)
        folded = partial(fold, dotless=dotless)
        counts = Counter[str]()
        for chunk, count in zip(chunks, np.bincount(raw.words).tolist(), strict=True):
            counts[folded(chunk.strip('.,;:!?"()'))] += count
        known = {word for word, count in counts.items() if hyphens_stay(word, count) or options.split_compounds}
        hyphens = not options.split_compounds
        segmenter = choose_segmenter(sample, language)
        lexer = Lexer(folded, lambda word: folded(word) in known, script, options.keep, segmenter, None, hyphens)
        words, word_of = Vocabulary(), dict[str, int]()

        def spelling(piece: Piece) -> str:
            word_of[spelt := piece.stand_in or piece.spelling] = words.add(piece.stand_in or piece.token)
            return spelt

        text = _corpus(lines, lexer, spelling)
        numbers = np.array([word_of[spelt] for spelt in text.vocabulary], np.int32)
        splitter = None
        if options.split_compounds:
            splitter = Splitter(words, np.bincount(numbers[text.words], minlength=len(words)), closed=True)
            closed = language in COMPOUNDING_LANGUAGES if language else splitter.finds_many()
            splitter = replace(splitter, closed=closed)
        casing, spacing = Casing.learn(text, words, numbers), Spacing.learn(map(lexer.pieces, sample))
        return cls(casing, spacing, script, dotless, options.keep, segmenter, splitter)

    def with_habits(self, source: Tokenizer, pairs: Sequence[LinkedPair]) -> Self:
        linked = [(given, linked_words(given, written, links), written) for given, written, links in pairs]
        cues = ((read_cues(given, _casing_of(source)), words, written) for given, words, written in linked)
        capitals, habits = Capitals.learn(cues, self.casing), Habits.learn(pair[:2] for pair in pairs)
        return replace(self, capitals=capitals, spacing=self.spacing.with_pairs(linked), habits=habits)

    # Cutting

    @cached_property
    def _lexer(self) -> Lexer:
        cutting = self.segmenter, self._split_word, self._cuts_hyphens
        return Lexer(self._fold, self._is_word, self.script, self.keep, *cutting)

    @property
    def _cuts_hyphens(self) -> bool:
        return not (self.splitter or self.is_format_1)

    @property
    def _split_word(self) -> Callable[[str], list[str]] | None:
        return self.splitter.split if self.splitter else None

    def _fold(self, spelling: str) -> str:
        return fold_as_format_1(spelling) if self.is_format_1 else fold(spelling, self.dotless)

    def _is_word(self, spelling: str) -> bool:
        return self.knows(self._fold(spelling))

    def knows(self, token: str) -> bool:
        return token in self.casing.words

    def is_usually_small(self, token: str) -> bool:
        return (self.casing.usual_spelling(token) or "").islower()

    def split(self, word: str) -> list[str]:
        return self.prepare(word).tokens

    def prepare(self, line: str) -> Prepared:
        return Prepared(self._lexer.pieces(line))

    def take_mnemonic(self, line: str) -> tuple[str, Mnemonic | None]:
        return take_mnemonic(line, self._is_word)

    def corpus(self, lines: Iterable[str]) -> Corpus:
        return _corpus(lines, self._lexer, lambda piece: piece.stand_in or piece.token)

    def fold(self, word: str) -> str:
        first, *rest = self._lexer.pieces(word) or [Piece(word, word, "")]
        return first.stand_in if first.stand_in and not rest else self._fold(word)

    def is_carried(self, token: str) -> bool:
        if token.isalpha():
            return False
        pieces = self._lexer.pieces(self.take_mnemonic(with_spaces(token))[0])
        return token in STAND_INS or any(piece.stand_in and piece.token[0] != "&" for piece in pieces)

    def copied(self, pieces: Sequence[Piece]) -> Iterator[range]:
        return self.habits.copied(pieces)

    # Restoring

    def join(self, tokens: Sequence[str]) -> str:
        return "".join(map("".join, self.write([Word(token, None) for token in tokens], Prepared([]))))

    def write(self, words: Sequence[Word], source: Prepared) -> list[Written]:
        pieces = source.pieces
        plain = [word if word.token.isalpha() else self._as_written(word, pieces) for word in words]
        kept = self._rejoined(plain, pieces)
        for at in [*stray_hyphens(words, pieces), *[len(words) - 1] * self.habits.has_stray_stop(words, pieces)]:
            kept.pop(at, None)
        shown, written = list(kept.values()), [_NOTHING] * len(words)
        spellings = self.capitals.spell(shown, pieces, _casing_of(source.tokenizer), self.casing, self.dotless)
        for at, gap, spelling in zip(kept, self.spacing.gaps(shown, pieces), spellings, strict=True):
            written[at] = Written(gap, spelling)
        return written

    def _as_written(self, word: Word, source: Sequence[Piece]) -> Word:
        if isinstance(word, Fixed):
            if word.token == "'" and word.source is not None and source[word.source].mark and self.is_format_1:
                return Fixed(self.casing.usual_spelling("'") or "'", word.source)
            return self.habits.with_own_quotes(word, source)
        if word.source is not None and source[word.source].token == word.token:
            return word
        if self.is_carried(word.token):
            return Fixed(with_spaces(word.token), word.source)
        return Word(self.take_mnemonic(word.token)[0], word.source)  # format 1 left the marks in its words

    def _rejoined(self, words: Sequence[Word], source: Sequence[Piece]) -> dict[int, Word]:
        """Put back a split word whose parts came through untranslated, unless they are this language's words for it."""
        kept, reached = {}, 0
        for at, word in enumerate(words):
            if at < reached:
                continue
            if word.source is None or not (piece := source[word.source]).parts:
                kept[at] = word
            elif length := self._copied_parts(piece, words[at : at + 2 * len(piece.parts)]):
                whole = self._fold(piece.spelling)
                is_plain = self.knows(whole) and piece.spelling[1:].islower()
                kept[at], reached = Word(whole if is_plain else piece.spelling, word.source), at + length
            elif not is_continuation(word.token):
                kept[at] = word
        return kept

    def _copied_parts(self, piece: Piece, words: Sequence[Word]) -> int:
        """How many of the words, from the first on, spell the piece's whole word; 0 if they do not."""
        whole = self._fold(piece.spelling)
        if words[0].token not in (piece.parts[0], whole.partition("-")[0]):
            return 0
        tokens = tuple(word.token for word in words)
        if "-" in whole or self.knows(whole) or not all(map(self.knows, piece.parts)):
            for parts in piece.parts, tuple(re.split("(-)", whole)):
                if tokens[: len(parts)] == parts:
                    return len(parts)
        return 0

    def to_parts(self) -> Parts:
        learned = {name: getattr(self, name).to_parts() for name in ("casing", "spacing", "capitals")}
        return learned | {
            "script": list(self.script),
            "dotless": self.dotless,
            "keep": list(self.keep),
            "segmenter": self.segmenter,
            "splitter": self.splitter and {"counts": self.splitter.counts, "closed": self.splitter.closed},
            "is_format_1": self.is_format_1,
            "habits": asdict(self.habits),
        }

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        casing = Casing.from_parts(parts["casing"])
        splitter = Splitter(casing.words, **parts["splitter"]) if parts.get("splitter") else None
        if "script" not in parts:  # format 1
            script, dotless = script_of_format_1(parts["spacing"]), has_dotless_i(casing.some_spellings())
            quotes = commonest_quotes(parts["spacing"])
            old = cls(casing, Spacing(parts["spacing"]), script, dotless, (), parts["segmenter"], splitter, True)
            return replace(old, habits=Habits(dict.fromkeys(DOUBLE_QUOTES, quotes))) if quotes else old
        return cls(
            casing,
            Spacing(**parts["spacing"]),
            Script(*parts["script"]),
            parts["dotless"],
            parts["keep"],
            parts["segmenter"],
            splitter,
            parts["is_format_1"],
            Capitals(parts["capitals"]),
            Habits(**parts["habits"]),
        )


def _casing_of(tokenizer: object) -> Casing | None:
    return tokenizer.casing if isinstance(tokenizer, Words) else None


def _corpus(lines: Iterable[str], lexer: Lexer, shown: Callable[[Piece], str]) -> Corpus:
    of_chunk = cache(lambda chunk: " ".join(map(shown, lexer.chunk("", chunk))))

    def of_line(line: str) -> str:
        line = take_mnemonic(line, lexer.is_word)[0]
        return " ".join(map(of_chunk, line.split()) if lexer.is_plain(line) else map(shown, lexer.pieces(line)))

    return Corpus.from_lines(map(of_line, lines))
