"""A model and what the user adds to it, put together into the parts that translate. Each is made when first needed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from hiero.decoder import Decoder
from hiero.extract.index import Index
from hiero.grammar.grammar import Grammar
from hiero.search.rulebook import RuleSource
from hiero.selection import Selector
from hiero.text.characters import Symbols
from hiero.text.files import split_tokens
from hiero.text.subwords import joined, whole_words
from hiero.text.vocabulary import Vocabulary
from hiero.translator.assessment import Assessor
from hiero.translator.characters import Alphabet
from hiero.translator.choice import Chooser
from hiero.translator.coverage import Needs
from hiero.translator.edits import Edits
from hiero.translator.glossary import Glossary
from hiero.translator.line import LineTranslator
from hiero.translator.memory import Memory
from hiero.translator.model import TrainedModel
from hiero.translator.rules import AddedRules, UserRules, taught_words, with_sources

if TYPE_CHECKING:
    from hiero.translator.running_text import RunningText
    from hiero.translator.speller import Speller


@dataclass(frozen=True, eq=False, repr=False)
class Assembly:
    model: TrainedModel
    decoder: Decoder  # the model's, under the user's settings
    selector: Selector
    edits: Edits
    glossary: Glossary | None
    user_rules: Sequence[UserRules]
    recalls_training: bool

    @cached_property
    def full_index(self) -> Index | None:
        index, added = self.model.index, self.edits.pairs
        return index.with_pairs(added.corpus) if added and index else index

    @cached_property
    def full_decoder(self) -> Decoder:
        sources: list[RuleSource] = [*self.decoder.grammars, *(rules.grammar for rules in self.user_rules)]
        if self.edits.pairs and (index := self.full_index):
            if self.model.index in sources:
                sources[sources.index(self.model.index)] = index
            else:
                sources.append(AddedRules(index))
        return with_sources(self.decoder, sources) if self.edits.pairs or self.user_rules else self.decoder

    @cached_property
    def lines(self) -> LineTranslator:
        model, rules = self.model, self.user_rules
        glossaries = [*(Glossary([term], model.source) for term in self.edits.terms), *filter(None, [self.glossary])]
        glossary = Glossary.plus(*glossaries) if glossaries else None
        memory = Memory(self.edits, model.memory if self.recalls_training else None, glossary, rules)
        spellings = self.edits.pairs.spellings | dict(item for each in rules for item in each.spellings.items())
        alphabet = None
        if model.source.tokenizer.spells:
            restores_case = not isinstance(model.target.tokenizer, Symbols)
            alphabet = Alphabet(set[str]().union(*self._known_words[0]), restores_case=restores_case)
        return LineTranslator(
            model.source, model.target, self.full_decoder, glossary, memory, spellings, alphabet, model.preorderer
        )

    @cached_property
    def chooser(self) -> Chooser:
        if self.speller:
            return self.speller.chooser
        if not (counterparts := self.model.known_counterparts):
            return Chooser(self.selector, taught=self._taught)
        model, taught = self.model, taught_words(self.edits.pairs, self.user_rules)
        return Chooser(self.selector, Needs(counterparts, lambda: model.known_negation, taught), self._taught)

    @cached_property
    def speller(self) -> "Speller | None":
        if not self.model.source.tokenizer.spells:
            return None
        from hiero.translator.speller import Speller

        return Speller.of(self.lines, self.selector, self.model.memory)

    @cached_property
    def running_text(self) -> "RunningText | None":
        if not self.model.source.tokenizer.spells:
            return None
        from hiero.translator.running_text import RunningText

        return RunningText.of(self.lines, self.selector, self.lines.memory.training)

    @cached_property
    def assessor(self) -> Assessor:
        model = self.model

        def knows_whole(word: str) -> bool:
            return word in self._taught or model.source.tokenizer.knows(word)

        return Assessor(model.confidence, *self._known_words, knows_whole, model.known_counterparts)

    @cached_property
    def _taught(self) -> set[str]:
        """The whole source words of the user's pairs and rules."""
        pairs = (split_tokens(pair.source_tokens) for pair in self.edits.pairs)
        sides = chain(pairs, *(rules.source_sides for rules in self.user_rules))
        return {joined(run) for side in sides for run in whole_words(side)}

    @cached_property
    def _known_words(self) -> tuple[list[Vocabulary], list[Vocabulary]]:
        """On each side. A grammar has one vocabulary for both."""
        own = [rules.grammar.words for rules in self.user_rules]
        if not (index := self.model.index):
            both = [*(rules.words for rules in self.decoder.grammars if isinstance(rules, Grammar)), *own]
            return both, both
        trained, added = index.trained, self.edits.pairs.corpus
        return [trained.source_words, added.source.vocabulary, *own], [
            trained.target_words,
            added.target.vocabulary,
            *own,
        ]
