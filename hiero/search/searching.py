"""From a parse to a forest, by either search."""

import threading
from dataclasses import dataclass, field

import numpy as np

from hiero.chart.chart import Chart
from hiero.forest.forest import Forest
from hiero.forest.graph import Graph
from hiero.forest.scoring import Scoring
from hiero.grammar.grammar import Grammar
from hiero.reordering import features as phrase_order
from hiero.search._states import States
from hiero.search.cube import CubePruner
from hiero.search.effort import CHART_EFFORT, EXHAUSTIVE, STACK_EFFORT
from hiero.search.scorers import RankedGrammar, Scorers, Table, scores_of
from hiero.search.settings import SearchSettings
from hiero.search.stack import StackSearch


@dataclass
class Parse:
    """An input's chart, which does not depend on the weights and can be searched under any."""

    recipe: tuple[object, ...]  # the rules, features and limits that it was made with
    chart: Chart
    span_values: Table | None
    rankings: dict[Grammar, RankedGrammar] = field(default_factory=dict)  # the last, of each grammar of its own


class _Workspace(threading.local):
    def __init__(self) -> None:
        self.pruner, self.stacks = CubePruner(), StackSearch()


_workspace = _Workspace()


def search(
    parse: Parse,
    grammars: list[RankedGrammar],
    scorers: Scorers,
    scoring: Scoring,
    settings: SearchSettings,
    exhaustive: bool,
) -> Forest:
    """`grammars` has one for each of the chart's. An `exhaustive` search leaves out all that has a state."""
    chart, rankings, states = parse.chart, [each.ranking for each in grammars], None
    if scorers.stateful:
        states = States(scorers.stateful, chart.lattice, [each.word_numbers for each in grammars], scoring)
    searched, searched_states = (Scoring(scoring.weights, {}), None) if exhaustive else (scoring, states)
    scores = scores_of(parse.span_values, scorers.span_names, scoring)
    effort = EXHAUSTIVE
    if searched.models or searched_states:
        unit = max(scoring.unit, sum(map(abs, map(scoring.weight, scorers.stateful_names))))
        effort = (STACK_EFFORT if settings.search == "stack" else CHART_EFFORT).at(settings.pop_limit, unit)

    if settings.search == "stack":
        graph, origins = _workspace.stacks.search(
            chart, rankings, searched, scores, effort, settings, scorers.reordering
        )
        if origins is not None:
            graph.context_names = phrase_order.names(scorers.reordering is not None)
            if parse.span_values is not None:
                _add_columns(graph, scorers.span_names, parse.span_values[origins] * (origins >= 0)[:, None])
    else:
        graph = _workspace.pruner.search(
            chart, rankings, searched, scores, effort, settings.max_targets, searched_states
        )
        if parse.span_values is not None:
            graph.context_names, graph.context_values = scorers.span_names, parse.span_values
    graph.rule_names, graph.rule_values = scorers.rule_names, [each.rule_values for each in grammars]
    return Forest(graph, scoring, states)


def _add_columns(graph: Graph, names: list[str], values: Table) -> None:
    graph.context_names = [*graph.context_names, *names]
    graph.context_values = np.ascontiguousarray(np.hstack([graph.context_values, values]))
