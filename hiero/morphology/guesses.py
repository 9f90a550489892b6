"""Rules for the words that training had seldom or never, among which the search chooses."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, islice, product
from typing import ClassVar, NamedTuple, Self

from hiero.features import RuleMaker, TrainingData
from hiero.grammar.builtin import PASS_THROUGH, PHRASE_LABEL
from hiero.grammar.grammar import Grammar
from hiero.grammar.rule import Rule
from hiero.morphology.neighbours import Neighbours, romanised
from hiero.morphology.relatives import MISSPELT, NEAR_SPELLING, SAME_STEM, SHARED_PART, Relative, relatives
from hiero.morphology.senses import Phrase, Senses
from hiero.morphology.transliteration import Transliterator
from hiero.store import Parts
from hiero.text.lattice import Lattice
from hiero.text.subwords import is_lexical, joined, whole_words

Values = dict[str, float]

_SHARPNESS = 4  # the power of its likeness by which a relative votes
_BREADTH, _HURRIED_BREADTH = 12, 4
_SHORTEST_WORD = 3  # a shorter one is more likely a symbol or a unit
_WORDS_FOR_LETTERS = 3000
_LEAST_LETTER_SHARE = 0.002  # uses of a letter for each word, for it to be of the source's script
_CACHED_WORDS = 1 << 12


class _Voter(NamedTuple):
    relative: Relative
    weight: float
    senses: dict[Phrase, float]


@dataclass(frozen=True, eq=False)
class Guesses(RuleMaker):
    """Translations for a rare word: those of its relatives, a transliteration and a copy."""

    name = "guesses"
    weights = {
        "Guess": -2.0,
        "GuessForRare": -3.0,
        "GuessLikeness": 3.0,
        "GuessShare": 1.3,
        "GuessWords": 0.4,
        "GuessCommon": -0.3,
        "GuessedPieces": -3.0,
        SAME_STEM: 0.5,
        SHARED_PART: 0.0,
        NEAR_SPELLING: 0.0,
        MISSPELT: 3.0,
        "Transliterated": -0.5,
        "TransliterationOdds": 3.0,
        "OtherScript": 5.0,
        "CopyShare": 1.0,
        "NameCopied": 20.0,
    }
    descriptions: ClassVar = {
        "Guess": ("Guessed words", "Unknown words that are translated as similar words were."),
        "GuessForRare": ("Rare words guessed", "Rare words that are translated as similar words were."),
        "GuessLikeness": ("Likeness", "How like the word is to the nearest one with this translation (logarithm)."),
        "GuessShare": ("Usual for similar words", "How often similar words were translated so (log probability)."),
        "GuessWords": ("Words of a guess", "How often each word of a guess came from similar words (log probability)."),
        "GuessCommon": ("Common guess", "How common the rarest word of a guess is in any translation (logarithm)."),
        "GuessedPieces": ("Pieces passed over", "Further pieces of the words that are guessed or copied whole."),
        SAME_STEM: ("Same stem", "Guesses from a word that differs only in its ending."),
        SHARED_PART: ("Shared part", "Guesses from a word that starts or ends with the same long run of letters."),
        NEAR_SPELLING: ("Near spelling", "Guesses from a common word that differs in one letter."),
        MISSPELT: ("Misspelt", "Guesses from a word that differs in accents, or in a swapped or doubled letter."),
        "Transliterated": ("Words respelt", "Unknown words that are respelt as the training text's names and loans."),
        "TransliterationOdds": ("Usual respelling", "How likely a letter is to be respelt so (mean log probability)."),
        "OtherScript": ("Script changed", "Respelt words whose copy would be in another script."),
        "CopyShare": ("Similar words copied", "How often words like a copied one were copied."),
        "NameCopied": ("Names copied", "Further pieces of unknown names that are copied whole."),
    }

    senses: Senses
    neighbours: Neighbours
    transliterator: Transliterator
    rare: int
    likeness: float
    names_have_capitals: bool
    breadth: int = _BREADTH  # the most relatives that are asked, and guesses that are made

    @classmethod
    def train(cls, data: TrainingData, rare: int = 2, likeness: float = 0.6, names: bool = True) -> Self:
        """For words that training had at most `rare` times, from others of at least this `likeness`.

        With `names`, a word with a capital is taken for a name, and not for a form of another word.
        """
        if not isinstance(rare, int) or rare < 0 or not isinstance(likeness, int | float) or not 0 < likeness <= 1:
            raise cls.error("needs a whole number from 0 as 'rare', and a number above 0 and up to 1 as 'likeness'")
        senses = Senses.learn(data.pairs)
        words = list(senses.words)
        firsts = (next(iter(senses.of(number)), ()) for number in range(len(words)))
        pairs = ((word, phrase[0]) for word, phrase in zip(words, firsts, strict=True) if len(phrase) == 1)
        return cls(senses, Neighbours.of(words), Transliterator.learn(pairs), rare, likeness, bool(names))

    def hurried(self) -> Self:
        return replace(self, rare=0, breadth=_HURRIED_BREADTH)

    def rules_for(self, sentence: Lattice, max_span: int, /) -> Grammar | None:
        arcs, words = sentence.without_blanks()
        at, rules = 0, {}
        for tokens in whole_words(words):
            word = joined(tokens) if len(tokens) > 1 else tokens[0]
            if self.senses.count(word) <= self.rare and word not in sentence.taught and tokens not in rules:
                has_capital = self.names_have_capitals and arcs[at].start in sentence.capitals
                rules[tokens] = self._rules(tokens, has_capital, has_capital and any(map(is_lexical, words[:at])))
            at += len(tokens)
        return Grammar.from_rules(chain(*rules.values())) if any(rules.values()) else None

    @cached_property
    def _rules(self) -> Callable[[tuple[str, ...], bool, bool], list[Rule]]:
        return lru_cache(_CACHED_WORDS)(self._rules_of)

    @cached_property
    def _usual_letters(self) -> set[str]:
        words = list(islice(self.senses.words, _WORDS_FOR_LETTERS))
        counts, least = Counter("".join(words)), _LEAST_LETTER_SHARE * len(words)
        return {letter for letter, count in counts.items() if letter.isalpha() and count > least}

    def _rules_of(self, tokens: tuple[str, ...], may_be_name: bool, is_name: bool) -> list[Rule]:
        if not is_lexical(word := joined(tokens)) or len(romanised(word)) < _SHORTEST_WORD:
            return []
        if self._usual_letters and self._usual_letters.isdisjoint(word):  # a quotation in a third script
            return []
        count = self.senses.count(word)
        near = relatives(word, self.senses, self.neighbours, self.likeness, self.breadth)
        if may_be_name:  # a sentence's first word may have lost an accent to its capital
            near = [each for each in near if each.kind == MISSPELT and not is_name]
        voters = list(map(_Voter, near, self._weights(near), [self.senses.of(each.number) for each in near]))
        options = [*self._guesses(voters, "GuessForRare" if count else "Guess")]
        if not count:
            options += self._respellings(word, voters, may_be_name, is_name * (len(tokens) - 1))
        pieces = {"GuessedPieces": len(tokens) - 1.0} if len(tokens) > 1 else {}
        return [
            Rule(PHRASE_LABEL, tokens, phrase, values | pieces, (*product(range(len(tokens)), range(len(phrase))),))
            for phrase, values in options
        ]

    def _guesses(self, voters: Sequence[_Voter], kind: str) -> Iterator[tuple[Phrase, Values]]:
        votes: dict[Phrase, float] = defaultdict(float)
        of_words: dict[str, float] = defaultdict(float)
        evidence: dict[Phrase, Values] = {}
        for relative, weight, senses in voters:
            copy = (self.senses.words[relative.number],)
            for phrase, share in senses.items():
                if phrase == copy and relative.kind not in (MISSPELT, SAME_STEM):
                    continue  # that one name was copied says nothing of another
                votes[phrase] += weight * share
                for word in set(phrase):
                    of_words[word] += weight * share
                if phrase not in evidence:
                    evidence[phrase] = {kind: 1.0, "GuessLikeness": math.log10(relative.likeness)}
                if relative.kind:
                    evidence[phrase][relative.kind] = 1.0
        for phrase in sorted(votes, key=votes.__getitem__, reverse=True)[: self.breadth]:
            values = {
                "GuessShare": math.log10(votes[phrase]),
                "GuessWords": sum(map(math.log10, map(of_words.__getitem__, phrase))),
                "GuessCommon": math.log10(min(map(self.senses.target_count, phrase))),
            }
            yield phrase, values | evidence[phrase]

    def _respellings(
        self, word: str, voters: Sequence[_Voter], may_be_name: bool, name_pieces: int
    ) -> Iterator[tuple[Phrase, Values]]:
        """Both count as copies, so that their own values only have to tell them from a plain one."""
        copy_share = sum(senses.get((self.senses.words[each.number],), 0.0) * weight for each, weight, senses in voters)
        is_foreign = self.transliterator.is_foreign(word)
        copy = {PASS_THROUGH: 1.0, "NameCopied": float(name_pieces * (not is_foreign))}
        yield (word,), copy | {"CopyShare": copy_share}
        respelt, score = self.transliterator.respell(word) if is_foreign or not may_be_name else (word, 0.0)
        if respelt != word and is_lexical(respelt):
            values = {"Transliterated": 1.0, "TransliterationOdds": score, "OtherScript": float(is_foreign)}
            yield (respelt,), copy | values

    def _weights(self, near: Sequence[Relative]) -> list[float]:
        weights = [each.likeness**_SHARPNESS * (1 + math.log10(self.senses.counts.item(each.number))) for each in near]
        return [weight / sum(weights) for weight in weights]

    def to_parts(self) -> Parts:
        learned = {name: getattr(self, name).to_parts() for name in ("senses", "neighbours", "transliterator")}
        return learned | {"options": [self.rare, self.likeness, self.names_have_capitals, self.breadth]}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        senses, neighbours = Senses.from_parts(parts["senses"]), Neighbours.from_parts(parts["neighbours"])
        return cls(senses, neighbours, Transliterator.from_parts(parts["transliterator"]), *parts["options"])
