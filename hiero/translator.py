"""From raw text to raw text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property, partial
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, cast

from hiero import store
from hiero.control import added as storage
from hiero.control.added import AddedPairs, AddedRules, Links, aligned, linked, make_pairs
from hiero.control.characters import Alphabet
from hiero.control.glossary import Entry, Glossary, read_glossary
from hiero.control.pieces import sentence_starts, spelt
from hiero.control.rules import UserRules, with_sources
from hiero.control.search import Choice, ConstrainedSearch
from hiero.control.slots import MARK, Constrained, CopyRules, SlotRules, constrain
from hiero.decoder import KIND, Decoder, RuleSource
from hiero.errors import HieroError, InputError
from hiero.evaluate.mbr import MinimumRisk as MinimumRisk
from hiero.forest.forest import Forest
from hiero.forest.nbest import NBest
from hiero.grammar.grammar import Grammar
from hiero.grammar.reader import read_grammar
from hiero.grammar.rule import Rule
from hiero.parallel import ordered_map
from hiero.store import Parts
from hiero.text.files import FilePath, split_tokens
from hiero.text.prepared import Piece, Prepared
from hiero.text.processor import TextProcessor
from hiero.text.tokens import is_tag

if TYPE_CHECKING:
    from hiero.align.aligner import Aligner
    from hiero.extract.index import Index
    from hiero.rerank.reranker import Reranker

Part = TypeVar("Part")


class _Deferred(Generic[Part]):
    """An optional field that may be given a function, which is called when the field is first read."""

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, _owner: type) -> Part | None:
        value: Part | Callable[[], Part] | None = None if instance is None else vars(instance)[self._name]
        if callable(value):
            value = vars(instance)[self._name] = value()
        return value

    def __set__(self, instance: object, value: Part | Callable[[], Part] | None) -> None:
        vars(instance)[self._name] = value


@dataclass(frozen=True, eq=False, repr=False)
class Translator:
    """A decoder between two text processors. It never changes, and any number of threads may share it."""

    source: TextProcessor
    target: TextProcessor
    decoder: Decoder  # as it was trained; see `decoder_for`
    mbr: MinimumRisk = field(default_factory=MinimumRisk)
    source_language: str | None = None
    target_language: str | None = None
    aligner: "_Deferred[Aligner]" = _Deferred()  # None if the user gave the links
    index: "_Deferred[Index]" = _Deferred()  # of the training pairs, even if the decoder has a grammar
    reranker: "_Deferred[Reranker]" = _Deferred()  # of the `mbr.kbest` translations; it needs the aligner
    added: AddedPairs = field(default_factory=AddedPairs)
    glossary: Glossary | None = None
    user_rules: tuple[UserRules, ...] = ()

    # Translating

    def translate(self, line: str, choose: Choice | None = None) -> str:
        """`choose` is given each forest that is searched, in place of the method of that name."""
        return self._translate(line, choose or self.choose)

    def translate_all(self, lines: Iterable[str], threads: int | None = None) -> Iterator[str]:
        """Yield each line's translation, in order, as soon as it is ready."""

        def translate(numbered: tuple[int, str]) -> str:
            try:
                return self.translate(numbered[1])
            except HieroError as error:
                raise HieroError(f"line {numbered[0]} of the input: {error}") from error

        return ordered_map(translate, enumerate(lines, 1), threads)

    def alternatives(self, line: str, count: int) -> list[str]:
        """The translation, and then up to `count` others that keep the same guarantees."""

        def last_of(k: int, forest: Forest) -> list[str]:
            return split_tokens(forest.nbest(k, unique=True).texts[-1])

        others = (self._translate(line, partial(last_of, k), recall=False) for k in range(1, count + 2) if count)
        return list(dict.fromkeys([self.translate(line), *others]))[: count + 1]

    def _translate(self, line: str, choose: Choice, recall: bool = True) -> str:
        sentence = self.prepare(line)
        if recall and (pair := self.added.find(sentence.original)) and sentence.allows(pair.target):
            return pair.target
        if len(parts := self._sentences(sentence.original)) == 1:
            tokens = ConstrainedSearch(sentence, self.decoder_for(sentence), choose, self._alphabet).tokens()
            return self.restore(tokens, sentence)
        texts = [self._translate(spelt(part), choose, recall) for part in parts]
        touch = [part[0].joined and is_tag(part[0].token) for part in parts[1:]]
        gaps = [
            "" if joined or text.endswith(tuple("。！？")) else " " for joined, text in zip(touch, texts, strict=False)
        ]
        return "".join(gap + text for gap, text in zip(["", *gaps], texts, strict=True))

    def _sentences(self, pieces: list[Piece]) -> list[list[Piece]]:
        starts = set(sentence_starts(pieces)) if self.source.mode == "words" else set()
        if starts and self.glossary:
            places = [place for place, piece in enumerate(pieces) if not is_tag(piece.token)]
            for start, end, _ in self.glossary.find([pieces[place] for place in places]):
                starts.difference_update(range(places[start] + 1, places[end - 1] + 1))
        return [pieces[start:end] for start, end in pairwise([0, *sorted(starts), len(pieces)])]

    # The steps for one sentence. They leave out paired tags and whatever else needs the links of a derivation.

    def prepare(self, line: str) -> Constrained:
        return constrain(self.source.prepare(line), self.glossary, self.target)

    def decoder_for(self, sentence: Constrained) -> Decoder:
        """With the added pairs' rules, the user's own, and those for the sentence's terms and placeholders."""
        return self._slot_decoder if sentence.slots else self.full_decoder

    def forest(self, sentence: Constrained) -> Forest:
        return self.decoder_for(sentence).forest(sentence.tokens)

    def choose(self, forest: Forest) -> list[str]:
        """The tokens of the translation to give; none if the forest is empty."""

        def rerank(nbest: NBest) -> NBest:
            if not (self.reranker and self.aligner):
                return nbest
            return self.reranker.rerank(nbest, [arc.word or "" for arc in forest.graph.lattice.arcs], self.aligner)

        return split_tokens(self.mbr.choose(forest, rerank))

    def restore(self, tokens: list[str], sentence: Constrained) -> str:
        # A token that the target's processor does not know is spelt as the piece with that token is.
        spellings = {token: token[:-1] if token.endswith(MARK) else self._spellings.get(token) for token in tokens}
        models = [Piece(token, spelling, False) for token, spelling in spellings.items() if spelling]
        source = Prepared(sentence.original + models, sentence.marked, sentence.all_capitals, sentence.starts_small)
        return self.target.restore(tokens, source).replace(MARK, "")

    @cached_property
    def full_index(self) -> "Index | None":
        """Of the training pairs and the added ones."""
        return self.index.with_pairs(self.added.corpus) if self.added and self.index else self.index

    @cached_property
    def full_decoder(self) -> Decoder:
        """With the added pairs' rules and the user's own."""
        sources: list[RuleSource] = [*self.decoder.grammars, *(rules.grammar for rules in self.user_rules)]
        if self.added and (index := self.full_index):
            if self.index in sources:
                sources[sources.index(self.index)] = index
            else:
                sources.append(AddedRules(index))
        return with_sources(self.decoder, sources) if self.added or self.user_rules else self.decoder

    @cached_property
    def _slot_decoder(self) -> Decoder:
        sources = [*self.full_decoder.grammars, SlotRules(), CopyRules()]
        return with_sources(self.full_decoder, sources, pass_through=False)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return self.added.spellings | dict(item for rules in self.user_rules for item in rules.spellings.items())

    @cached_property
    def _alphabet(self) -> Alphabet | None:
        if self.source.mode != "chars":
            return None
        index = self.index or _index_of(self.decoder)
        known = {token for rules in self.user_rules for token in rules.grammar.words}
        known.update(index.trained.source_words if index else cast(Grammar, self.decoder.grammars[0]).words)
        return Alphabet(known)

    # The same model, changed

    def with_settings(self, pop_limit: int | None = None, mbr: int | None = None) -> Self:
        """The same model with another search effort, or another size of list for minimum Bayes risk."""
        return self._with(
            decoder=self.decoder if pop_limit is None else self.decoder.with_settings(pop_limit=pop_limit),
            mbr=self.mbr if mbr is None else replace(self.mbr, kbest=mbr),
        )

    def with_glossary(self, glossary: FilePath | Iterable[Entry]) -> Self:
        """Take a TSV or CSV file, or pairs of a term and its translation; None leaves the term alone."""
        if not isinstance(glossary, str | PathLike):
            return self._with(glossary=Glossary(glossary, self.source))
        entries = read_glossary(glossary, (self.source_language, self.target_language))
        try:
            return self.with_glossary(entries)
        except HieroError as error:
            raise InputError(glossary, None, str(error)) from None

    def with_rules(self, rules: FilePath | Iterable[Rule]) -> Self:
        """Put a grammar file's rules, or these, beside the learned ones."""
        rules = read_grammar(rules) if isinstance(rules, str | PathLike) else rules
        return self._with(user_rules=(*self.user_rules, UserRules.of(rules, self.source, self.target, self.decoder)))

    def with_pairs(self, pairs: Iterable[tuple[str, str]], links: Sequence[Links] | None = None) -> Self:
        """Add raw sentence pairs, in memory only. Without `links`, the model's aligner finds them."""
        new = make_pairs(pairs, self.source, self.target)
        if not any(pair.is_whole for pair in new):
            raise HieroError("there is no pair with both a source and a translation to add")
        return self._with(added=self.added.plus(aligned(new, self.aligner) if links is None else linked(new, links)))

    def _with(self, **changes: Any) -> Self:
        """`replace`, without loading what is deferred."""
        return type(self)(**{each.name: vars(self)[each.name] for each in fields(self)} | changes)

    # Folders

    @classmethod
    def add_pairs(
        cls, folder: FilePath, pairs: Iterable[tuple[str, str]], links: Sequence[Links] | None = None
    ) -> Self:
        """Add raw sentence pairs to the model in a folder for good, and return it."""
        return cls._add(folder, lambda translator: translator.with_pairs(pairs, links))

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
        from hiero.align.links import Alignment
        from hiero.text.pairs import read_pairs

        def add(model: Self) -> Self:
            languages = {"source_language": model.source_language, "target_language": model.target_language}
            pairs = zip(*read_pairs(source, target, columns=columns, **languages), strict=True)
            return model.with_pairs(pairs, None if alignment is None else list(Alignment.read(alignment)))

        return cls._add(folder, add)

    @classmethod
    def _add(cls, folder: FilePath, add: Callable[[Self], Self]) -> Self:
        if not Path(folder, store.FILE_NAME).is_file():
            cls.load(folder)  # which says what is wrong, before a lock is left there
        with storage.locked(folder):
            translator = add(cls.load(folder))
            storage.write_added(folder, translator.added)
        return translator

    def save(self, folder: FilePath) -> None:
        """Save the model and its added pairs. Pairs that were added to a model in that folder are carried over."""
        if not (self.added or storage.has_added(folder)):
            store.save(folder, KIND, self.to_parts())
            return
        with storage.locked(folder):
            store.save(folder, KIND, self.to_parts())
            storage.write_added(folder, self._added_in(folder).plus(list(self.added)))

    @classmethod
    def load(cls, folder: FilePath) -> Self:
        """Map a trained model, with the pairs that were added to it."""
        parts = store.load(folder, KIND)[1]
        if "translator" not in parts:
            raise InputError(folder, None, "a packed model translates tokens only; use 'hiero decode --model'")
        return cls.from_parts(parts).with_added_in(folder)

    def with_added_in(self, folder: FilePath) -> Self:
        """With the pairs that were added to this model in its folder."""
        return self._with(added=self._added_in(folder))

    def _added_in(self, folder: FilePath) -> AddedPairs:
        pairs, are_current = storage.read_added(folder)
        return AddedPairs().plus(
            pairs if are_current else storage.remade(pairs, self.source, self.target, self.aligner)
        )

    def to_parts(self) -> Parts:
        """A decoder's parts and one more, so that whatever takes a packed model takes a trained one."""
        own = {
            "source": self.source.to_parts(),
            "target": self.target.to_parts(),
            "mbr": asdict(self.mbr),
            "languages": [self.source_language, self.target_language],
            "aligner": self.aligner and self.aligner.to_parts(),
            "reranker": self.reranker and self.reranker.to_parts(),
            "index": None if self.index is None or self.index in self.decoder.grammars else self.index.to_parts(),
        }
        return self.decoder.to_parts() | {"translator": own}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        decoder, own = Decoder.from_parts(parts), parts["translator"]
        source_language, target_language = own["languages"]
        return cls(
            TextProcessor.from_parts(own["source"]),
            TextProcessor.from_parts(own["target"]),
            decoder,
            MinimumRisk(**own["mbr"]),
            source_language,
            target_language,
            own["aligner"] and partial(_load_aligner, own["aligner"]),
            partial(_load_index, own["index"]) if own["index"] else _index_of(decoder),
            own["reranker"] and partial(_load_reranker, own["reranker"]),
        )


def _load_aligner(parts: Parts) -> "Aligner":
    from hiero.align.aligner import Aligner

    return Aligner.from_parts(parts)


def _load_index(parts: Parts) -> "Index":
    from hiero.extract.index import Index

    return Index.from_parts(parts)


def _load_reranker(parts: Parts) -> "Reranker":
    from hiero.rerank.reranker import Reranker

    return Reranker.from_parts(parts)


def _index_of(decoder: Decoder) -> "Index | None":
    return next((cast("Index", rules) for rules in decoder.grammars if not isinstance(rules, Grammar)), None)
