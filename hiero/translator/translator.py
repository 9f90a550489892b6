"""From raw text to raw text."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import repeat
from os import PathLike
from typing import Any, Self, TypeVar

from hiero.align.aligner import Aligner
from hiero.align.links import Alignment
from hiero.decoder import Decoder
from hiero.errors import HieroError, InputError
from hiero.extract.index import Index
from hiero.forest.forest import Forest
from hiero.grammar.reader import read_grammar
from hiero.grammar.rule import Rule
from hiero.parallel import ordered_map, thread_count
from hiero.rerank.reranker import Reranker
from hiero.selection import Selector
from hiero.store import Parts
from hiero.text.files import FilePath
from hiero.text.processor import TextProcessor
from hiero.translator import sharing
from hiero.translator.added import StoredEdits
from hiero.translator.alternatives import MOST_ALTERNATIVES, Variants
from hiero.translator.assembly import Assembly
from hiero.translator.assessment import trust_in
from hiero.translator.edits import Edits, Term, checked_pairs, new_pairs, refuse_string
from hiero.translator.fast import hurried
from hiero.translator.folder import change_edits, save_model
from hiero.translator.glossary import Entry, Glossary
from hiero.translator.line import LineTranslator
from hiero.translator.model import TrainedModel
from hiero.translator.pairs import AddedPairs, Links
from hiero.translator.preordering import reordered, token_ranks, with_syntax
from hiero.translator.result import Result
from hiero.translator.rules import UserRules
from hiero.translator.search import Method
from hiero.translator.slots import Constrained
from hiero.translator.trace import Trace

Output = TypeVar("Output")
Pairs = Mapping[str, str] | Iterable[tuple[str, str]]
Terms = Mapping[str, str | None] | Iterable[Entry]


@dataclass(frozen=True, eq=False, repr=False)
class Translator:
    """A trained model, and what a user asks of it. It never changes, and threads and processes may share it."""

    model: TrainedModel
    edits: Edits = field(default_factory=Edits)
    glossary: Glossary | None = None
    user_rules: tuple[UserRules, ...] = ()
    pop_limit: int | None = None  # None for the model's own
    list_length: int | None = None
    recalls_training: bool = True
    fast: bool = False

    @classmethod
    def load(cls, folder: FilePath, allow_packed: bool = False, private: bool = False) -> Self:
        """Map a trained model, with the pairs and terms that were added to it. A packed one reads and writes tokens.

        A `private` one is mapped from a temporary copy, and so outlives a file that is overwritten in place.
        """
        return cls(TrainedModel.load(folder, allow_packed, private)).with_stored(folder)

    def save(self, folder: FilePath) -> None:
        """Save the model with its settings, added pairs and terms. Those that the folder had are carried over."""
        save_model(folder, replace(self._model_in_use, decoder=self.decoder, selector=self.selector), self.edits)

    # Translating

    def translate(self, line: str, trace: Trace | None = None) -> str:
        """`trace` is filled in with how the translation came about."""
        return self._translate(line, None, trace)

    def _translate(self, line: str, preferred: str | None, trace: Trace | None = None) -> str:
        assembly = self._assembly
        if assembly.speller and trace is None and (text := assembly.speller.translate(line, preferred)) is not None:
            return text
        return assembly.lines.translate(line, Method(assembly.chooser.decode, trace=trace, preferred=preferred))

    def translate_all(self, lines: Iterable[str], threads: int | None = None) -> Iterator[str]:
        """Yield each line's translation, in order, as soon as it is ready.

        To a model of characters that learned from running text, lines of one word each are neighbours.
        """
        return self._each_line(self._translate, lines, threads)

    def alternatives(self, line: str, count: int) -> list[str]:
        """The translation, and then up to `count` others that keep the same guarantees."""
        if not count:
            return [self.translate(line)]
        return [each.translation for each in Variants(self.lines, self._assembly.chooser, line, count + 1).best(1)]

    def result(self, line: str, nbest: int = 0) -> Result:
        """The translation with its confidence and its unknown and dropped words, and up to `nbest` scored versions."""
        return self._result(line, None, nbest)

    def _result(self, line: str, preferred: str | None, nbest: int) -> Result:
        if not 0 <= nbest <= MOST_ALTERNATIVES:
            raise HieroError(f"nbest must be from 0 to {MOST_ALTERNATIVES}, not {nbest}")
        variants = Variants(self.lines, self._assembly.chooser, line, nbest, preferred)
        trust = math.prod(map(trust_in, variants.trace.sentences))
        return self._assembly.assessor.result(
            line, variants.text, variants.trace, variants.best(trust) if nbest else ()
        )

    def results(self, lines: Iterable[str], nbest: int = 0, threads: int | None = None) -> Iterator[Result]:
        """Yield each line's `result`, in order."""
        return self._each_line(partial(self._result, nbest=nbest), lines, threads)

    def _each_line(
        self, work: Callable[[str, str | None], Output], lines: Iterable[str], threads: int | None
    ) -> Iterator[Output]:
        refuse_string(lines, "a list of lines")

        def work_on(numbered: tuple[int, tuple[str, str | None]]) -> Output:
            try:
                return work(*numbered[1])
            except HieroError as error:
                raise HieroError(f"line {numbered[0]} of the input: {error}") from error

        running, threads = self._assembly.running_text, thread_count(threads)
        tasks = running.with_answers(lines) if running else zip(lines, repeat(None))
        # A speller is done with a word before another thread could take it.
        return ordered_map(work_on, enumerate(tasks, 1), 1 if self._assembly.speller else threads)

    def translate_file(self, input: FilePath, output: FilePath, threads: int | None = None) -> None:
        """Translate a PO, XLIFF, HTML, Markdown or text file. Only its text changes."""
        from hiero.documents import translate_file

        translate_file(self, input, output, threads)

    # Other translators that share the model

    def with_settings(
        self, pop_limit: int | None = None, mbr: int | None = None, recall: bool | None = None, fast: bool | None = None
    ) -> Self:
        """Another search effort, or length of list to choose from. `recall=False` searches training sentences too.

        `fast` gives up a little quality for speed. An effort or a length that is given holds even then.
        """
        given: dict[str, Any] = {"pop_limit": pop_limit, "list_length": mbr, "recalls_training": recall, "fast": fast}
        other = replace(self, **{name: value for name, value in given.items() if value is not None})
        _ = other.decoder, other.selector  # a number that is out of range is refused now
        return other

    def with_glossary(self, glossary: FilePath | Terms) -> Self:
        """Add a file's terms, or terms with their translations; None leaves a term alone. The latest entry wins."""
        if isinstance(glossary, str | PathLike):
            from hiero.text.glossaries import read_glossary

            entries = read_glossary(glossary, (self.source_language, self.target_language))
            try:
                return self.with_glossary(entries)
            except HieroError as error:
                raise InputError(glossary, None, str(error)) from None
        new = Glossary(checked_pairs(glossary), self.source)
        return replace(self, glossary=self.glossary.plus(new) if self.glossary else new)

    def with_rules(self, rules: FilePath | Iterable[Rule]) -> Self:
        """Put a grammar file's rules, or these, beside the learned ones."""
        rules = read_grammar(rules) if isinstance(rules, str | PathLike) else rules
        return replace(self, user_rules=(*self.user_rules, UserRules.of(rules, self.source, self.target, self.decoder)))

    def with_pairs(self, pairs: Pairs, links: Sequence[Links] | None = None) -> Self:
        """Add raw sentence pairs, in memory only. Without `links`, the model's aligner finds them."""
        return replace(self, edits=self.edits.plus(new_pairs(self.model, pairs, links)))

    def with_syntax(self, lines: Iterable[str], tags: FilePath | None = None, trees: FilePath | None = None) -> Self:
        """For a model whose reordering rules read them: a file with the tags or the tree of each of these lines."""
        return replace(self, model=with_syntax(self.model, lines, tags, trees))

    def with_stored(self, folder: FilePath) -> Self:
        """With the pairs and terms that the folder has now, in place of its own."""
        return replace(self, edits=StoredEdits.read(folder, self.model).edits)

    # Changing a folder for good. Each returns the folder's translator.

    @classmethod
    def add_pairs(cls, folder: FilePath, pairs: Pairs, links: Sequence[Links] | None = None) -> Self:
        """Add raw sentence pairs. Without `links`, the model's aligner finds them."""
        return cls(*change_edits(folder, lambda model, edits: edits.plus(new_pairs(model, pairs, links))))

    @classmethod
    def add_files(
        cls,
        folder: FilePath,
        source: FilePath,
        target: FilePath | None = None,
        *,
        columns: Sequence[str] | None = None,
        alignment: FilePath | None = None,
    ) -> Self:
        """`add_pairs` from two text files or one file of pairs."""
        from hiero.text.pairs import read_pairs

        def add(model: TrainedModel, edits: Edits) -> Edits:
            languages = {"source_language": model.source_language, "target_language": model.target_language}
            pairs = zip(*read_pairs(source, target, columns=columns, **languages), strict=True)
            return edits.plus(new_pairs(model, pairs, None if alignment is None else list(Alignment.read(alignment))))

        return cls(*change_edits(folder, add))

    @classmethod
    def add_terms(cls, folder: FilePath, terms: FilePath | Terms) -> Self:
        """Store what `with_glossary` takes."""

        def add(model: TrainedModel, edits: Edits) -> Edits:
            glossary = cls(model).with_glossary(terms).glossary
            if not (glossary and glossary.entries):
                raise HieroError("there is no term to add")
            return edits.plus(map(Term._make, glossary.entries))

        return cls(*change_edits(folder, add))

    @classmethod
    def undo(cls, folder: FilePath, *names: str) -> Self:
        """Remove added pairs and terms, by their keys in `edits.by_name`."""
        return cls(*change_edits(folder, lambda _, edits: edits.without(names)))

    # The steps for one sentence. They leave out paired tags and whatever else needs the links of a derivation.

    def prepare(self, line: str) -> Constrained:
        return self.lines.prepare(line)

    def forest(self, sentence: Constrained) -> Forest:
        tokens = reordered(sentence.tokens, token_ranks(sentence, self.model.preorderer))
        return self.lines.decoder_for(tokens).forest(tokens)

    def choose(self, forest: Forest) -> list[str]:
        """The tokens of the translation to give; none if the forest is empty."""
        return self._assembly.chooser.choose(self.full_decoder, forest).words

    def restore(self, tokens: list[str], sentence: Constrained) -> str:
        return self.lines.restore(tokens, sentence)

    # The model's parts

    @property
    def source(self) -> TextProcessor:
        return self.model.source

    @property
    def target(self) -> TextProcessor:
        return self.model.target

    @property
    def source_language(self) -> str | None:
        return self.model.source_language

    @property
    def target_language(self) -> str | None:
        return self.model.target_language

    @property
    def aligner(self) -> Aligner | None:
        return self.model.aligner

    @property
    def index(self) -> Index | None:
        return self.model.index

    @property
    def reranker(self) -> Reranker | None:
        return self.selector.reranker

    @property
    def added(self) -> AddedPairs:
        return self.edits.pairs

    @cached_property
    def decoder(self) -> Decoder:
        decoder = self._model_in_use.decoder
        return decoder if self.pop_limit is None else decoder.with_settings(pop_limit=self.pop_limit)

    @cached_property
    def selector(self) -> Selector:
        selector = self._model_in_use.selector
        return selector if self.list_length is None else selector.with_length(self.list_length)

    @cached_property
    def _model_in_use(self) -> TrainedModel:
        return hurried(self.model) if self.fast else self.model

    @property
    def full_index(self) -> Index | None:
        """Of the training pairs and the added ones."""
        return self._assembly.full_index

    @property
    def full_decoder(self) -> Decoder:
        """With the added pairs' rules and the user's own."""
        return self._assembly.full_decoder

    @property
    def lines(self) -> LineTranslator:
        return self._assembly.lines

    @cached_property
    def _assembly(self) -> Assembly:
        own = self.edits, self.glossary, self.user_rules, self.recalls_training
        return Assembly(self._model_in_use, self.decoder, self.selector, *own)

    # For caches, clusters and other processes

    def to_parts(self) -> Parts:
        return {"model": self.model.to_parts(), **sharing.own_parts(self)}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        return cls(**sharing.fields_of(TrainedModel.from_parts(parts["model"]), parts))

    def __reduce__(self) -> tuple[Any, ...]:
        return sharing.unpack, (type(self), sharing.Parcel(self._key, self))

    @cached_property
    def _key(self) -> str:
        return os.urandom(16).hex()
