"""From tokens to translations."""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any, Self

from hiero import memory, store
from hiero.cluster import spread
from hiero.features import Feature, RuleMaker, SpanFeature, feature_from_parts, feature_to_parts, starting_weights
from hiero.forest.derivation import Derivation, Translation
from hiero.forest.forest import Forest
from hiero.forest.nbest import NBest
from hiero.forest.scoring import LANGUAGE_MODEL, SOURCE_WORD_PENALTY, WORD_PENALTY, Scoring, unknown_words_feature
from hiero.grammar.builtin import GLUE, PASS_THROUGH
from hiero.grammar.grammar import Grammar
from hiero.lm.model import LanguageModel
from hiero.lm.reader import lm_from_parts, load_lm
from hiero.parallel import ordered_map
from hiero.reordering import features as phrase_order
from hiero.reordering.model import ReorderingModel
from hiero.search.ranking import Ranker
from hiero.search.rulebook import Rulebook, RuleSource, load_sources, source_from_parts
from hiero.search.scorers import RankedGrammar, Scorers
from hiero.search.searching import Parse, search
from hiero.search.settings import SearchSettings
from hiero.store import Parts
from hiero.text.files import FilePath, split_tokens
from hiero.text.lattice import COST, Lattice
from hiero.weights import Weights, check_weights, read_weights

KIND = "decoder"
SENTENCES_PER_TASK = 8  # on a cluster, where a task costs about as much as a short sentence

Sentence = str | Sequence[str] | Lattice  # a string is split at spaces


class Decoder:
    """Grammars, language models and weights. It never changes, and any number of threads may share it."""

    def __init__(
        self,
        grammars: Sequence[RuleSource],
        lm: LanguageModel | Mapping[str, LanguageModel] | None = None,
        weights: Weights | None = None,
        settings: SearchSettings | None = None,
        contexts: Sequence[SpanFeature] = (),
        *,
        reordering: ReorderingModel | None = None,
        features: Sequence[Feature] = (),
    ) -> None:
        """Several language models go by the names of their features.

        `features` are of any kind but k-best. `contexts` and `reordering`, which is for a stack search, join them.
        """
        lexicalised = [] if reordering is None else [phrase_order.LexicalisedReordering(reordering)]
        self._scorers = Scorers([*contexts, *features, *lexicalised])
        models = {LANGUAGE_MODEL: lm} if isinstance(lm, LanguageModel) else dict(lm or {})
        self._scorers.check_names([*models, *(name for grammar in grammars for name in grammar.features)])
        self._assemble(grammars, models, weights, settings or SearchSettings(), {})

    def _assemble(
        self,
        grammars: Sequence[RuleSource],
        models: Mapping[str, LanguageModel],
        weights: Weights | None,
        settings: SearchSettings,
        rankings: Mapping[Grammar, RankedGrammar],
    ) -> None:
        """`rankings` are any that were made under these weights."""
        if settings.search == "stack" and self._scorers.stateful:
            raise self._scorers.stateful[0].error("keeps a state, so it needs the chart search, not the stack search")
        self.grammars, self.settings = tuple(grammars), settings
        self.features = self._feature_names(models)
        if weights is None:
            weights = starting_weights([*self.features, COST], self.scorers)
        self.scoring = self._scoring(weights, models)
        self._rules = Rulebook(self.grammars, settings, self._scorers, self.scoring, rankings)

    def _feature_names(self, models: Iterable[str]) -> list[str]:
        names = [name for model in models for name in (model, unknown_words_feature(model))]
        names += [WORD_PENALTY, *[GLUE] * self.settings.glue, *[PASS_THROUGH] * self.settings.pass_through]
        names += [*self._scorers.span_names, *self._scorers.rule_names, *self._scorers.stateful_names]
        names += self._scorers.made_names
        names += phrase_order.names(self.reordering is not None) if self.settings.search == "stack" else []
        return list(dict.fromkeys([*names, *(name for grammar in self.grammars for name in grammar.features)]))

    def _scoring(self, weights: Weights, models: Mapping[str, LanguageModel]) -> Scoring:
        check_weights(weights)
        return Scoring(dict.fromkeys(self.features, 0.0) | {name: float(w) for name, w in weights.items()}, models)

    @property
    def weights(self) -> Weights:
        """With an entry for every feature."""
        return self.scoring.weights

    @property
    def scorers(self) -> tuple[Feature, ...]:
        """The features that it was given; `features` has the names of all values."""
        return self._scorers.features

    @property
    def reordering(self) -> ReorderingModel | None:
        return self._scorers.reordering

    def weights_without_features(self) -> list[str]:
        """Weights that no rule or model has a feature for, though a lattice's arcs may."""
        known = {*self.features, SOURCE_WORD_PENALTY, COST}
        return [name for name in self.weights if name not in known]

    def with_weights(self, weights: Weights) -> Self:
        other = copy.copy(self)
        other.scoring = self._scoring(weights, self.scoring.models)
        other._rules = self._rules.reweighted(other.scoring)
        return other

    def with_settings(self, **changes: Any) -> Self:
        """The same model under other `SearchSettings`."""
        return self.with_grammars(self.grammars, {}, **changes)

    def with_grammars(self, grammars: Sequence[RuleSource], new_weights: Weights, **changes: Any) -> Self:
        """The same model with other rules. `new_weights` are for features that it has no weight for yet."""
        other, weights, settings = copy.copy(self), {**new_weights, **self.weights}, replace(self.settings, **changes)
        other._assemble(grammars, self.scoring.models, weights, settings, self._rules.rankings)
        return other

    def hurried(self) -> Self:
        """With what `Feature.hurried` leaves of its span features and rule makers."""
        other = copy.copy(self)
        kept = (each.hurried() if isinstance(each, SpanFeature | RuleMaker) else each for each in self.scorers)
        other._scorers = Scorers(each for each in kept if each is not None)
        return other.with_settings()

    def best_rules(self, grammar: Grammar, count: int) -> list[int]:
        """The numbers of the rules of one of the grammars that a `max_targets` of `count` would keep."""
        return self._rules.rankings[grammar].ranking.best_rules(count)

    def parse(self, sentence: Sentence) -> Parse:
        if isinstance(sentence, Lattice):
            return self._rules.parse(sentence.without_empty_arcs(self.weights))
        return self._rules.parse(Lattice.from_words(split_tokens(sentence) if isinstance(sentence, str) else sentence))

    def forest(self, sentence: Sentence | Parse, exhaustive: bool = False) -> Forest:
        """Search. An `exhaustive` forest has every derivation, and its edges' scores leave out all that has a state."""
        parse = self._rules.adopt(sentence) if isinstance(sentence, Parse) else self.parse(sentence)
        return search(parse, self._rules.rank(parse), self._scorers, self.scoring, self.settings, exhaustive)

    def translate(self, sentence: Sentence) -> Translation | None:
        """The best translation, or None if there is no derivation."""
        return next(iter(self.forest(sentence).translations()), None)

    def translate_all(self, sentences: Iterable[Sentence], threads: int | None = None) -> Iterator[Translation | None]:
        return ordered_map(self.translate, sentences, threads)

    def kbest(self, sentence: Sentence, k: int, unique: bool = False) -> list[Derivation]:
        return self.forest(sentence).derivations(k, unique, exact=True)

    def force(self, sentence: Sentence | Parse, reference: str | Sequence[str]) -> Forest:
        """Every derivation that gives the reference, with no pruning."""
        words = split_tokens(reference) if isinstance(reference, str) else reference
        return self.forest(sentence, exhaustive=True).yielding(words)

    def tuning_function(
        self, sentences: Iterable[Sentence], threads: int | None = None
    ) -> Callable[[Weights, int], list[NBest]]:
        """A function from weights and k to each sentence's k best distinct translations.

        A sentence is parsed only once, unless memory is short.
        """
        parses, numbered = _KeptParses(self), list(enumerate(sentences))

        def decode(weights: Weights, k: int) -> list[NBest]:
            prepare = partial(_KeptParses.searcher, weights=dict(weights), k=k)
            return list(spread(prepare, [parses], numbered, threads, SENTENCES_PER_TASK))

        return decode

    @classmethod
    def from_files(
        cls,
        grammars: Sequence[FilePath],
        lm: FilePath | None = None,
        weights: FilePath | None = None,
        settings: SearchSettings | None = None,
        reordering: FilePath | None = None,
    ) -> Self:
        """A grammar is a text file, an index, or a packed model, whose grammars are taken."""
        values = None if weights is None else read_weights(weights)
        sources = [source for path in grammars for source in load_sources(path)]
        orientations = None if reordering is None else ReorderingModel.load(reordering)
        return cls(sources, None if lm is None else load_lm(lm), values, settings, reordering=orientations)

    def save(self, folder: FilePath) -> None:
        store.save(folder, KIND, self.to_parts())

    @classmethod
    def load(cls, folder: FilePath) -> Self:
        """Map a packed model."""
        return cls.from_parts(store.load(folder, KIND)[1])

    def to_parts(self) -> Parts:
        return {
            "grammars": self._rules.to_parts(),
            "models": {name: model.to_parts() for name, model in self.scoring.models.items()},
            "features": list(map(feature_to_parts, self.scorers)),
            "weights": dict(self.weights),
            "settings": asdict(self.settings),
        }

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        models = {name: lm_from_parts(model) for name, model in parts["models"].items()}
        sources = [source_from_parts(each) for each in parts["grammars"]]
        decoder = cls.__new__(cls)
        decoder._scorers = Scorers(map(feature_from_parts, _stored_features(parts)))
        ranker = Ranker(Scoring(parts["weights"], models))
        rankings = {
            source: decoder._scorers.stored_ranking(source, ranker, each)
            for source, each in zip(sources, parts["grammars"], strict=True)
            if isinstance(source, Grammar)
        }
        decoder._assemble(sources, models, parts["weights"], SearchSettings(**parts["settings"]), rankings)
        return decoder


class _KeptParses:
    """What one process keeps from one round of tuning to the next."""

    def __init__(self, decoder: Decoder) -> None:
        self._first = self._latest = decoder
        self._parses: dict[int, Parse] = {}

    def searcher(self, weights: Weights, k: int) -> Callable[[tuple[int, Sentence]], NBest]:
        decoder = self._latest = self._latest.with_weights(weights)

        def search(numbered: tuple[int, Sentence]) -> NBest:
            number, sentence = numbered
            parse = self._parses.get(number) or self._first.parse(sentence)
            if memory.is_plentiful():
                self._parses[number] = parse
            return decoder.forest(parse).nbest(k, unique=True)

        return search

    def to_parts(self) -> Parts:
        return self._first.to_parts()

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        return cls(Decoder.from_parts(parts))


def _stored_features(parts: Parts) -> list[Parts]:
    if "features" in parts:
        return list(parts["features"])
    reordering = [{"kind": "reordering", "parts": parts["reordering"]}] if parts["reordering"] else []  # format 1
    return [*parts["contexts"], *reordering]
