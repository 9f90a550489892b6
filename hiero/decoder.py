"""From tokens to translations."""

import copy
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from hiero import memory, store
from hiero._chart import Chart, Parser
from hiero.cluster import spread
from hiero.context.models import DEFAULT_WEIGHTS as CONTEXT_WEIGHTS
from hiero.context.models import ContextModel, context_from_parts, context_to_parts
from hiero.extract import features as extracted
from hiero.forest.derivation import Derivation, Translation
from hiero.forest.forest import Forest
from hiero.forest.graph import Graph
from hiero.forest.nbest import NBest
from hiero.forest.scoring import LANGUAGE_MODEL, SOURCE_WORD_PENALTY, WORD_PENALTY, Scoring, unknown_words_feature
from hiero.grammar._pass_through import pass_through_grammar
from hiero.grammar.builtin import GLUE, PASS_THROUGH, glue_grammar
from hiero.grammar.grammar import Grammar
from hiero.grammar.reader import read_grammar
from hiero.lm.model import LanguageModel
from hiero.lm.reader import lm_from_parts, load_lm
from hiero.parallel import ordered_map
from hiero.reordering import features as phrase_order
from hiero.reordering.model import ReorderingModel
from hiero.search.cube import CubePruner
from hiero.search.effort import EXHAUSTIVE, effort_for, stack_effort_for
from hiero.search.ranking import Ranking
from hiero.search.settings import SearchSettings
from hiero.search.stack import StackSearch
from hiero.store import Parts
from hiero.text.files import FilePath, split_tokens
from hiero.text.lattice import COST, Lattice
from hiero.text.vocabulary import Vocabulary
from hiero.weights import Weights, check_weights, read_weights

KIND = "decoder"
SENTENCES_PER_TASK = 8  # on a cluster, where a task costs about as much as a short sentence
DEFAULT_WEIGHTS = {
    LANGUAGE_MODEL: 1.0,
    unknown_words_feature(LANGUAGE_MODEL): -1.0,
    WORD_PENALTY: -1.0,
    GLUE: 0.0,
    PASS_THROUGH: -8.0,
    COST: 0.5,
    **extracted.DEFAULT_WEIGHTS,
    **CONTEXT_WEIGHTS,
    **phrase_order.DEFAULT_WEIGHTS,
}

Sentence = str | Sequence[str] | Lattice  # a string is split at spaces
_Scores = NDArray[np.float32] | None  # of each chart edge's context features


def default_weights(features: Collection[str]) -> dict[str, float]:
    weights = {name: DEFAULT_WEIGHTS[name] for name in features if name in DEFAULT_WEIGHTS}
    if LANGUAGE_MODEL not in features:
        weights[WORD_PENALTY] = 0.0  # it is there to offset a language model's liking for short output
        if GLUE in features:
            weights[GLUE] = -1.0  # only rules know of word order now, so a gap is worth more than glue
    return weights


class RuleSource(Protocol):
    """A whole grammar, or an index that finds rules for each sentence."""

    @property
    def features(self) -> Vocabulary: ...
    def rules_for(self, sentence: Lattice, max_span: int) -> Grammar: ...
    def to_parts(self) -> Parts: ...


@dataclass
class Parse:
    """An input's chart, which does not depend on the weights and can be searched under any."""

    chart: Chart
    context_values: NDArray[np.float32] | None  # a row for each edge
    rankings: dict[Grammar, Ranking]  # the last ranking of each grammar that the input brought


class _Workspace(threading.local):
    def __init__(self) -> None:
        self.pruner, self.stacks = CubePruner(), StackSearch()


_workspace = _Workspace()


class Decoder:
    """Grammars, language models and weights. It never changes, and any number of threads may share it."""

    def __init__(
        self,
        grammars: Sequence[RuleSource],
        lm: LanguageModel | Mapping[str, LanguageModel] | None = None,
        weights: Weights | None = None,
        settings: SearchSettings | None = None,
        contexts: Sequence[ContextModel] = (),
        rankings: Mapping[Grammar, Ranking] | None = None,
        reordering: ReorderingModel | None = None,
    ) -> None:
        """Several language models go by the names of their features. `rankings` are any made under these weights.

        Only a stack search uses a `reordering` model.
        """
        self.grammars, self.contexts, self.reordering = tuple(grammars), tuple(contexts), reordering
        self._context_names = [name for context in contexts for name in context.features]
        self.settings = settings or SearchSettings()
        self._order_names = phrase_order.names(reordering is not None) if self.settings.search == "stack" else []
        models = {LANGUAGE_MODEL: lm} if isinstance(lm, LanguageModel) else dict(lm or {})
        self.features = self._feature_names(models)
        if weights is None:
            weights = default_weights([*self.features, COST])
        self.scoring = self._scoring(weights, models)
        glue = glue_grammar(self.settings.goal) if self.settings.glue else None
        whole = [grammar for grammar in self.grammars if isinstance(grammar, Grammar)]
        self._parser = Parser(whole, glue, self.settings.goal, self.settings.max_span)
        self._on_demand = [source for source in self.grammars if not isinstance(source, Grammar)]
        self._rankings = {g: (rankings or {}).get(g) or Ranking(g, self.scoring) for g in self._parser.grammars}

    def _feature_names(self, models: Iterable[str]) -> list[str]:
        names = [name for model in models for name in (model, unknown_words_feature(model))]
        names += [WORD_PENALTY, *[GLUE] * self.settings.glue, *[PASS_THROUGH] * self.settings.pass_through]
        names += [*self._context_names, *self._order_names]
        return list(dict.fromkeys([*names, *(name for grammar in self.grammars for name in grammar.features)]))

    def _scoring(self, weights: Weights, models: Mapping[str, LanguageModel]) -> Scoring:
        check_weights(weights)
        return Scoring(dict.fromkeys(self.features, 0.0) | {name: float(w) for name, w in weights.items()}, models)

    @property
    def weights(self) -> Weights:
        """With an entry for every feature."""
        return self.scoring.weights

    def weights_without_features(self) -> list[str]:
        """Weights that no rule or model has a feature for, though a lattice's arcs may."""
        known = {*self.features, SOURCE_WORD_PENALTY, COST}
        return [name for name in self.weights if name not in known]

    def with_weights(self, weights: Weights) -> Self:
        other = copy.copy(self)
        other.scoring = self._scoring(weights, self.scoring.models)
        other._rankings = {grammar: Ranking(grammar, other.scoring, old) for grammar, old in self._rankings.items()}
        return other

    def with_settings(self, **changes: Any) -> Self:
        """The same model under other `SearchSettings`."""
        settings = replace(self.settings, **changes)
        return type(self)(
            self.grammars, self.scoring.models, self.weights, settings, self.contexts, self._rankings, self.reordering
        )

    def with_grammars(self, grammars: Sequence[RuleSource], new_weights: Weights, **changes: Any) -> Self:
        """The same model with other rules. `new_weights` are for features that it has no weight for yet."""
        other = copy.copy(self)  # its rankings still hold, since no weight of theirs changes
        other.grammars, other.scoring = tuple(grammars), replace(self.scoring, weights={**new_weights, **self.weights})
        return other.with_settings(**changes)

    def best_rules(self, grammar: Grammar, count: int) -> list[int]:
        """The numbers of the rules of one of the grammars that a `max_targets` of `count` would keep."""
        return self._rankings[grammar].best_rules(count)

    def parse(self, sentence: Sentence) -> Parse:
        if isinstance(sentence, Lattice):
            lattice = sentence.without_empty_arcs(self.weights)
        else:
            lattice = Lattice.from_words(split_tokens(sentence) if isinstance(sentence, str) else sentence)
        own = [source.rules_for(lattice, self.settings.max_span) for source in self._on_demand]
        if self.settings.pass_through:
            own.append(pass_through_grammar([arc.word for arc in lattice.arcs if arc.word is not None]))
        chart = self._parser.parse(lattice, own)
        values = np.hstack([context.edge_features(chart) for context in self.contexts]) if self.contexts else None
        return Parse(chart, values, {})

    def forest(self, sentence: Sentence | Parse, exhaustive: bool = False) -> Forest:
        """Search. An `exhaustive` forest has every derivation, and its edges' scores leave out the language models."""
        parse = sentence if isinstance(sentence, Parse) else self.parse(sentence)
        for grammar in parse.chart.grammars[len(self._parser.grammars) :]:
            parse.rankings[grammar] = Ranking(grammar, self.scoring, parse.rankings.get(grammar))
        rankings = [self._rankings.get(grammar) or parse.rankings[grammar] for grammar in parse.chart.grammars]
        scoring = Scoring(self.weights, {}) if exhaustive else self.scoring
        scores = None
        if parse.context_values is not None:
            weights = np.array([scoring.weight(name) for name in self._context_names], np.float32)
            scores = np.einsum("ij,j", parse.context_values, weights)
        search = self._search_stacks if self.settings.search == "stack" else self._search_chart
        return Forest(search(parse, rankings, scoring, scores), self.scoring)

    def _search_chart(self, parse: Parse, rankings: list[Ranking], scoring: Scoring, scores: _Scores) -> Graph:
        effort = effort_for(self.settings.pop_limit, scoring.unit) if scoring.models else EXHAUSTIVE
        graph = _workspace.pruner.search(parse.chart, rankings, scoring, scores, effort, self.settings.max_targets)
        if parse.context_values is not None:
            graph.context_names, graph.context_values = self._context_names, parse.context_values
        return graph

    def _search_stacks(self, parse: Parse, rankings: list[Ranking], scoring: Scoring, scores: _Scores) -> Graph:
        effort = stack_effort_for(self.settings.pop_limit, scoring.unit) if scoring.models else EXHAUSTIVE
        graph, origins = _workspace.stacks.search(
            parse.chart, rankings, scoring, scores, effort, self.settings, self.reordering
        )
        if origins is not None:
            graph.context_names = [*self._order_names, *self._context_names]
            if parse.context_values is not None:
                own = parse.context_values[origins] * (origins >= 0)[:, None]
                graph.context_values = np.hstack([graph.context_values, own])
        return graph

    def translate(self, sentence: Sentence) -> Translation | None:
        """The best translation, or None if there is no derivation."""
        return next(iter(self.forest(sentence).translations()), None)

    def translate_all(self, sentences: Iterable[Sentence], threads: int | None = None) -> Iterator[Translation | None]:
        return ordered_map(self.translate, sentences, threads)

    def kbest(self, sentence: Sentence, k: int, unique: bool = False) -> list[Derivation]:
        return self.forest(sentence).derivations(k, unique)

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
        sources = [source for path in grammars for source in _load_rule_sources(path)]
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
            "grammars": [
                {"grammar": source.to_parts(), "ranking": self._rankings[source].to_parts()}
                if isinstance(source, Grammar)
                else {"index": source.to_parts()}
                for source in self.grammars
            ],
            "models": {name: model.to_parts() for name, model in self.scoring.models.items()},
            "contexts": [context_to_parts(context) for context in self.contexts],
            "reordering": self.reordering and self.reordering.to_parts(),
            "weights": dict(self.weights),
            "settings": asdict(self.settings),
        }

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        models = {name: lm_from_parts(model) for name, model in parts["models"].items()}
        sources = [_rule_source(each) for each in parts["grammars"]]
        rankings = {
            source: Ranking.from_parts(source, each["ranking"], models)
            for source, each in zip(sources, parts["grammars"], strict=True)
            if isinstance(source, Grammar)
        }
        contexts = [context_from_parts(context) for context in parts["contexts"]]
        reordering = ReorderingModel.from_parts(parts["reordering"]) if parts["reordering"] else None
        settings = SearchSettings(**parts["settings"])
        return cls(sources, models, parts["weights"], settings, contexts, rankings, reordering)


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


def _rule_source(parts: Parts) -> RuleSource:
    if "grammar" in parts:
        return Grammar.from_parts(parts["grammar"])
    from hiero.extract.index import Index

    return Index.from_parts(parts["index"])


def _load_rule_sources(path: FilePath) -> list[RuleSource]:
    if not Path(path).is_dir():
        return [read_grammar(path)]
    kind, parts = store.load(path, "index", KIND)
    return [_rule_source(each) for each in (parts["grammars"] if kind == KIND else [{"index": parts}])]
