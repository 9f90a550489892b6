"""A model of characters in a hurry: a beam search gives whole words, and the chart only those that it cannot.

Plain words go from raw text to raw text here. Other lines, and all that needs a trace or a list, go the usual way with
the search's spellings as their rules, and so get the same answers.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from typing import Any, Self

from hiero.decoder import Decoder
from hiero.forest.candidates import NO_NEIGHBOURS, Neighbours
from hiero.grammar.grammar import Grammar
from hiero.grammar.rule import Rule
from hiero.search.settings import SearchSettings
from hiero.selection import Selector
from hiero.spelling.beam import BeamSearch, Spelling
from hiero.spelling.joint import JointNGrams
from hiero.spelling.lexicon import KnownWords
from hiero.spelling.tagger import Tagger
from hiero.text.characters import EDGES, SPACE, Characters
from hiero.text.lattice import Lattice
from hiero.text.prepared import Word
from hiero.text.tokens import GRAPHEMES
from hiero.text.vocabulary import Vocabulary
from hiero.translator.choice import Choice, Chooser
from hiero.translator.line import LineTranslator
from hiero.translator.rules import TransientRules
from hiero.translator.slots import LONGEST_RUN
from hiero.translator.training_memory import TrainingMemory

_SCORE = "Spelling"
_ONE_RULE = SearchSettings(max_span=0, pass_through=False, glue=False)
_MAY_BE_CARRIED = re.compile(r"[<{%$\[*_~]")  # the start of a tag or a field, or a mark of emphasis
_DIGITS = re.compile(r"\d\d")  # a number may be copied
_REMEMBERED_LETTERS = 1 << 14
_STEP = 0.01  # between the scores of spellings whose order is given


def with_beam_search(hurried: Selector, usual: Selector) -> Selector:
    """One of the tagger's networks stays, for close calls."""
    features = [replace(each, searches=True) if isinstance(each, JointNGrams) else each for each in hurried.features]
    taggers = [replace(each, networks=each.networks[:1]) for each in usual.features if isinstance(each, Tagger)]
    return replace(hurried, features=[*features, *taggers])


class Speller:
    def __init__(self, lines: LineTranslator, selector: Selector, search: BeamSearch, memory: TrainingMemory | None):
        assert lines.alphabet
        self._lines, self._selector, self._search, self._memory = lines, selector, search, memory
        self._alphabet, self._source, self._target = lines.alphabet, lines.source.tokenizer, lines.target.tokenizer
        self._known = next((each for each in selector.features if isinstance(each, KnownWords)), None)
        self._has_letters = isinstance(self._source, Characters)
        self._cuts_at_spaces = self._has_letters and self._alphabet.is_foreign(SPACE)
        self._gap = self._target.join([SPACE]) or " "
        self._is_taught = bool(lines.glossary or lines.memory.edits.pairs or lines.memory.user_rules)
        self._tokens_of = lru_cache(_REMEMBERED_LETTERS)(self._plain_tokens)
        self.width = lines.decoder.settings.pop_limit

    @classmethod
    def of(cls, lines: LineTranslator, selector: Selector, memory: TrainingMemory | None) -> Self | None:
        """None unless the selector's joint n-gram model is to search."""
        joint = next((each for each in selector.features if isinstance(each, JointNGrams) and each.searches), None)
        if not (joint and selector.length > 1):
            return None
        search = BeamSearch(joint, selector.features, selector.weights, lines.target.tokenizer.edges)
        return cls(lines, selector, search, memory) if all(edge in search.numbers for edge in EDGES) else None

    # Plain words

    def translate(self, line: str, preferred: str | None = None) -> str | None:
        """None unless the line is words of known letters with single spaces, of which the user has said nothing."""
        if _DIGITS.search(line):
            return None
        texts = line.split(" ") if self._cuts_at_spaces else [line]
        words = list(map(self._word, texts))
        if len(line) > LONGEST_RUN // 4 and sum(map(len, words)) + len(words) > LONGEST_RUN:
            return None
        if not all(words) or (self._is_taught and self._is_overruled(line, words)):
            return None
        training = self._lines.memory.training
        if training and (answers := training.translations(line)):
            text = preferred or answers[0]
        elif len(words) == 1:
            text = self._written(words[0], [], [], training is not None)
        else:
            sides = zip(words, [[], *words], [*words[1:], []], strict=False)
            text = self._gap.join([self._written(*each, False) for each in sides])
        return None if _MAY_BE_CARRIED.search(text) or text != text.strip() or "  " in text else text

    def _word(self, text: str) -> list[str]:
        """Its tokens; none if it is not plain."""
        if not self._has_letters:
            units: Sequence[str] = text.split(" ")
        elif text.isascii() and text.isalpha():
            units = text
        else:
            units = GRAPHEMES.findall(text) if text == text.strip() and "  " not in text else []
        parts = list(map(self._tokens_of, units))
        return list(chain.from_iterable(parts)) if all(parts) else []

    def _plain_tokens(self, unit: str) -> list[str]:
        if _MAY_BE_CARRIED.search(unit) or (unit != " " and len(unit.split()) != 1) or unit != (unit.strip() or " "):
            return []
        tokens = [SPACE] if unit == " " else self._source.split(unit)
        return tokens if self.spells(self._alphabet.folded(tokens)) else []

    def _is_overruled(self, line: str, words: Sequence[list[str]]) -> bool:
        glossary, memory, pieces = self._lines.glossary, self._lines.memory, self._source.prepare(line).pieces
        if (glossary and glossary.find(pieces)) or memory.edits.pairs.find(pieces) or memory.corrections_in(pieces):
            return True
        return any(self.is_taught(self._seen(word)) for word in words)

    def _seen(self, word: list[str]) -> list[str]:
        return self._source.with_edges(self._alphabet.folded(word))

    def _written(self, word: list[str], before: list[str], after: list[str], was_looked_up: bool) -> str:
        seen = self._seen(word)
        is_folded = seen[1:-1] != word
        answers = self._answers(seen) if is_folded or not was_looked_up else []
        if len(answers) > 1 and self._known:
            texts = [" ".join(self._target.with_edges(list(chain.from_iterable(each)))) for each in answers]
            given, left, right = (" ".join(self._seen(each)) for each in (word, before, after))
            answers = [answers[self._known.best(given, texts, left, right, self._selector.weights)]]
        chunks = answers[0] if answers else self._search.best(seen, self.width)
        if not is_folded:
            return self._target.join(list(chain.from_iterable(chunks)))
        places = [None, *range(len(word)), None]
        letters = [Word(token, place) for place, chunk in zip(places, chunks, strict=True) for token in chunk]
        return self._target.join([each.token for each in self._alphabet.recased(letters, word, 0)])

    def _answers(self, seen: Sequence[str]) -> list[list[list[str]]]:
        """Training's for the word, each shared out evenly among its letters, of which the first gets a token."""
        texts = self._memory.translations(self._source.join(seen[1:-1])) if self._memory and self._known else []
        answers, letters = [], len(seen) - 2
        for tokens in map(self._target.tokens, texts):
            cuts = (-(-at * len(tokens) // letters) for at in range(letters + 1))
            answers.append([[], *(tokens[start:end] for start, end in pairwise(cuts)), []])
        return answers

    # The usual way

    def spells(self, tokens: Sequence[str]) -> bool:
        return all(token in self._search.numbers for token in tokens)

    def is_taught(self, seen: Sequence[str]) -> bool:
        """Whether the user has a rule for some of the word, or a pair for all of it."""
        return " ".join(seen) in self._added or any(rules.match(seen) for rules in self._lines.memory.user_rules)

    @cached_property
    def _added(self) -> set[str]:
        return {pair.source_tokens for pair in self._lines.memory.edits.pairs}

    def spellings(self, seen: Sequence[str], width: int) -> list[Spelling]:
        """A wider search only adds to the end of the list, so that asking for more never changes the first."""
        found = self._search.spellings(seen, self.width)
        if width > self.width:
            bar = found[0].score - _STEP
            found += [Spelling(min(score, bar), each) for score, each in self._search.spellings(seen, width)]
        answers = self._answers(seen)
        return [Spelling(found[0].score + _STEP * (len(answers) - at), each) for at, each in enumerate(answers)] + found

    @cached_property
    def chooser(self) -> Chooser:
        settings = replace(_ONE_RULE, pop_limit=self.width)
        decoder = _ListDecoder([_Spellings(self, self.width)], None, {_SCORE: 1.0}, settings)
        features = [self._known] if self._known else []
        weights = {name: self._selector.weights[name] for each in features for name in each.names}
        among_spellings = Chooser(replace(self._selector, features=features, weights=weights))
        return _SpellingChooser(self._selector, speller=self, decoder=decoder, among_spellings=among_spellings)


@dataclass(frozen=True, eq=False)
class _Spellings(TransientRules):
    speller: Speller
    width: int
    features = Vocabulary([_SCORE])

    def rules_for(self, sentence: Lattice, max_span: int) -> Grammar:
        seen, rules = tuple(sentence.words), dict[tuple[str, ...], Rule]()
        for score, chunks in self.speller.spellings(seen, self.width):
            chunks = [[EDGES[0], *chunks[0]], *chunks[1:-1], [*chunks[-1], EDGES[1]]]
            if (target := tuple(chain.from_iterable(chunks))) not in rules:
                places = (place for place, chunk in enumerate(chunks) for _ in chunk)
                links = tuple((place, at) for at, place in enumerate(places))
                rules[target] = Rule(_ONE_RULE.goal, seen, target, {_SCORE: score}, links)
        return Grammar.from_rules(rules.values())


class _ListDecoder(Decoder):
    """Its pop limit is the width of the beam."""

    def with_settings(self, **changes: Any) -> Self:
        (rules,) = self.grammars
        assert isinstance(rules, _Spellings)
        return self.with_grammars([replace(rules, width=changes.get("pop_limit", rules.width))], {}, **changes)


@dataclass(frozen=True, eq=False, kw_only=True)
class _SpellingChooser(Chooser):
    speller: Speller
    decoder: Decoder
    among_spellings: Chooser

    def decode(
        self,
        decoder: Decoder,
        tokens: Sequence[str],
        neighbours: Neighbours = NO_NEIGHBOURS,
        capitals: frozenset[int] = frozenset(),
    ) -> Choice:
        if (
            len(tokens) > 2
            and tokens[0] == EDGES[0]
            and self.speller.spells(tokens)
            and not self.speller.is_taught(tokens)
        ):
            return self.among_spellings.decode(self.decoder, tokens, neighbours, capitals)
        return super().decode(decoder, tokens, neighbours, capitals)
