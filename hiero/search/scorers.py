"""A decoder's features, sorted by the step of the search that asks them."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiero.chart.chart import Chart
from hiero.errors import HieroError
from hiero.features import Feature, RuleFeature, RuleMaker, SpanFeature, StatefulFeature
from hiero.features._tables import weighted_sums
from hiero.features.builtin import BUILT_IN
from hiero.features.registry import check_feature
from hiero.features.views import Rules, Spans
from hiero.forest.scoring import Scoring
from hiero.grammar.grammar import Grammar
from hiero.reordering.features import LexicalisedReordering
from hiero.search.ranking import Ranker, Ranking
from hiero.store import Parts

Table = NDArray[np.float32]  # a row for each item, and a column for each name


class RankedGrammar(NamedTuple):
    """A grammar under one set of weights, with what the features make of it under any."""

    ranking: Ranking
    rule_values: Table | None
    word_numbers: list[NDArray[np.int32]]  # for each stateful feature

    def to_parts(self) -> Parts:
        return {"ranking": self.ranking.to_parts(), "rule_values": self.rule_values}


class Scorers:
    def __init__(self, features: Iterable[Feature]) -> None:
        self.features = tuple(features)
        for feature in self.features:
            if not isinstance(feature, RuleFeature | RuleMaker | SpanFeature | StatefulFeature | LexicalisedReordering):
                raise HieroError(f"a decoder takes instances of rule, span and stateful features, not {feature!r}")
            check_feature(feature)
        self.of_rules = [each for each in self.features if isinstance(each, RuleFeature)]
        self.of_spans = [each for each in self.features if isinstance(each, SpanFeature)]
        self.stateful = [each for each in self.features if isinstance(each, StatefulFeature)]
        self.rule_makers = [each for each in self.features if isinstance(each, RuleMaker)]
        self.reordering = next((each.model for each in self.features if isinstance(each, LexicalisedReordering)), None)
        self.rule_names, self.span_names = _names(self.of_rules), _names(self.of_spans)
        self.stateful_names, self.made_names = _names(self.stateful), _names(self.rule_makers)

    def check_names(self, others: Iterable[str]) -> None:
        """Two values of one name would be summed, and tuned as one."""
        counts = Counter([*{*BUILT_IN, *others}, *(name for feature in self.features for name in feature.names)])
        if repeated := [name for name, count in counts.items() if count > 1]:
            raise HieroError(f"more than one feature has a value named {repeated[0]}")

    def span_values(self, chart: Chart) -> Table | None:
        if not (self.of_spans and len(chart)):
            return None
        spans = Spans(chart)
        tables = [feature.table(spans) for feature in self.of_spans]
        values = tables[0].copy() if len(tables) == 1 else np.ascontiguousarray(np.concatenate(tables, axis=1))
        chart.clear_structure(values)
        return values

    def rank(
        self, grammar: Grammar, ranker: Ranker, earlier: RankedGrammar | None = None, is_glue: bool = False
    ) -> RankedGrammar:
        """An `earlier` one, under the same models, saves asking them again. Rule features are not shown the glue."""
        if not (self.of_rules or self.stateful):
            return RankedGrammar(ranker.rank(grammar, earlier and earlier.ranking), None, [])
        if earlier:
            _, values, numbers = earlier
        else:
            values, numbers = None if is_glue else self._rule_values(grammar), self._word_numbers(grammar)
        scores = scores_of(values, self.rule_names, ranker.scoring)
        return RankedGrammar(ranker.rank(grammar, earlier and earlier.ranking, scores), values, numbers)

    def stored_ranking(self, grammar: Grammar, ranker: Ranker, parts: Parts) -> RankedGrammar:
        """The reverse of `RankedGrammar.to_parts`."""
        values, shape = parts.get("rule_values"), (len(grammar), len(self.rule_names))
        if all(shape) and getattr(values, "shape", None) != shape:
            raise HieroError(f"the stored values of {', '.join(self.rule_names)} do not have the shape {shape}")
        return RankedGrammar(ranker.stored(grammar, parts["ranking"]), values, self._word_numbers(grammar))

    def _rule_values(self, grammar: Grammar) -> Table | None:
        if not (self.of_rules and len(grammar)):
            return None
        rules = Rules(grammar)
        return np.concatenate([feature.table(rules) for feature in self.of_rules], axis=1)

    def _word_numbers(self, grammar: Grammar) -> list[NDArray[np.int32]]:
        return [feature.number_words(grammar.words) for feature in self.stateful]


def scores_of(values: Table | None, names: list[str], scoring: Scoring) -> NDArray[np.float32] | None:
    return None if values is None else weighted_sums(values, list(map(scoring.weight, names)))


def _names(features: Iterable[Feature]) -> list[str]:
    return [name for feature in features for name in feature.names]
