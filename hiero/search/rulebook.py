"""A decoder's rules: where they come from, how they are stored, and how they rank under its weights."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Protocol, Self

from hiero import store
from hiero.chart.parser import Parser
from hiero.forest.scoring import Scoring
from hiero.grammar._pass_through import pass_through_grammar
from hiero.grammar.builtin import STRUCTURE, glue_grammar
from hiero.grammar.grammar import Grammar
from hiero.grammar.reader import read_grammar
from hiero.search.ranking import Ranker
from hiero.search.scorers import RankedGrammar, Scorers
from hiero.search.searching import Parse
from hiero.search.settings import SearchSettings
from hiero.store import Parts
from hiero.text.files import FilePath
from hiero.text.lattice import Lattice
from hiero.text.vocabulary import Vocabulary

_glue_grammar = cache(glue_grammar)  # so that decoders can share its ranking


class RuleSource(Protocol):
    """A whole grammar, or an index that finds rules for each sentence."""

    @property
    def features(self) -> Vocabulary: ...
    def rules_for(self, sentence: Lattice, max_span: int) -> Grammar: ...
    def to_parts(self) -> Parts: ...


class Rulebook:
    """Whole grammars are ranked once, and an input's own rules each time that it is searched."""

    def __init__(
        self,
        sources: Sequence[RuleSource],
        settings: SearchSettings,
        scorers: Scorers,
        scoring: Scoring,
        rankings: Mapping[Grammar, RankedGrammar],
    ) -> None:
        """`rankings` are any that were made under this scoring."""
        self._sources, self._settings, self._scorers, self._ranker = sources, settings, scorers, Ranker(scoring)
        glue = _glue_grammar(settings.goal) if settings.glue else None
        self._whole, self._glue = [source for source in sources if isinstance(source, Grammar)], glue
        self._on_demand = [source for source in sources if not isinstance(source, Grammar)]
        self._parser = self._parser_with([])
        self._recipe = (*sources, scorers, glue, settings.goal, settings.max_span, settings.pass_through)
        self.rankings = {
            grammar: rankings.get(grammar) or scorers.rank(grammar, self._ranker, is_glue=grammar in (STRUCTURE, glue))
            for grammar in self._parser.grammars
        }

    def reweighted(self, scoring: Scoring) -> Self:
        other = copy.copy(self)
        other._ranker = ranker = Ranker(scoring)
        other.rankings = {grammar: self._scorers.rank(grammar, ranker, old) for grammar, old in self.rankings.items()}
        return other

    def parse(self, lattice: Lattice) -> Parse:
        own = [source.rules_for(lattice, self._settings.max_span) for source in self._on_demand]
        for maker in self._scorers.rule_makers:
            if (made := maker.rules_for(lattice, self._settings.max_span)) is not None:
                own.append(made)
        if self._settings.pass_through:
            own.append(pass_through_grammar(list(filter(None, lattice.words))))
        # The grammars that an input names may have labels and unary rules of their own, which take a new parser.
        parser = self._parser_with(map(read_grammar, lattice.grammars)) if lattice.grammars else self._parser
        chart = parser.parse(lattice, own)
        return Parse(self._recipe, chart, self._scorers.span_values(chart))

    def adopt(self, parse: Parse) -> Parse:
        """The parse, or a new one of its input if it was made with other rules or limits."""
        return parse if parse.recipe == self._recipe else self.parse(parse.chart.lattice)

    def rank(self, parse: Parse) -> list[RankedGrammar]:
        """One for each of the chart's grammars."""
        earlier, own, ranked = parse.rankings, {}, []
        for grammar in parse.chart.grammars:
            if (ranking := self.rankings.get(grammar)) is None:
                ranking = own[grammar] = self._scorers.rank(grammar, self._ranker, earlier.get(grammar))
            ranked.append(ranking)
        parse.rankings = own
        return ranked

    def _parser_with(self, more: Iterable[Grammar]) -> Parser:
        return Parser([*self._whole, *more], self._glue, self._settings.goal, self._settings.max_span)

    def to_parts(self) -> list[Parts]:
        return [
            {"grammar": source.to_parts(), **self.rankings[source].to_parts()}
            if isinstance(source, Grammar)
            else {"index": source.to_parts()}
            for source in self._sources
        ]


def source_from_parts(parts: Parts) -> RuleSource:
    if "grammar" in parts:
        return Grammar.from_parts(parts["grammar"])
    from hiero.extract.index import Index

    return Index.from_parts(parts["index"])


def load_sources(path: FilePath) -> list[RuleSource]:
    """Those of a grammar file, an index or a packed model."""
    if not Path(path).is_dir():
        return [read_grammar(path)]
    kind, parts = store.load(path, "index", "decoder")
    return [source_from_parts(each) for each in ([{"index": parts}] if kind == "index" else parts["grammars"])]
