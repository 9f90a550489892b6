"""The result of any search: many derivations, packed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hiero.align.links import Alignment, Link
from hiero.errors import HieroError
from hiero.forest._features import group_features, path_features
from hiero.forest._forced import intersect
from hiero.forest._kbest import Paths
from hiero.forest._words import linked_words, path_links, path_words
from hiero.forest.candidates import Candidates
from hiero.forest.derivation import Derivation, Translation
from hiero.forest.graph import Graph
from hiero.forest.nbest import NBest
from hiero.forest.scoring import Scoring
from hiero.forest.tree import build_tree
from hiero.grammar.rule import Rule
from hiero.text.corpus import Corpus
from hiero.text.lattice import Arc


class TooMuchWork(HieroError):
    """Forcing an output would take more steps than were allowed."""


class StatefulValues(Protocol):
    """Features whose value at an edge depends on the derivation below it."""

    @property
    def names(self) -> list[str]: ...
    def replay(self, graph: Graph, derivations: Iterable[Sequence[int]]) -> Iterator[NDArray[np.float32]]: ...


class Edge(NamedTuple):
    head: int
    tails: Sequence[int]  # in source order
    rule: Rule
    arcs: Sequence[Arc]
    score: float
    posterior: float


@dataclass(frozen=True)
class Forest:
    """False if it has no derivation."""

    graph: Graph
    scoring: Scoring
    stateful: StatefulValues | None = None

    def __bool__(self) -> bool:
        return len(self.graph) > 0

    def best_text(self) -> str | None:
        """The best translation's tokens, without the work of finding its features."""
        return Paths(self.graph, 1, False).text(0) if self else None

    def best_words(self) -> tuple[list[str], list[Link]]:
        """Likewise, with their links from the input's arcs. The forest must not be empty."""
        return linked_words(Paths(self.graph, 1, False), 0)

    def nbest(self, k: int, unique: bool = False, exact: bool = False) -> NBest:
        """The k best derivations, or the best derivation of each of the k best strings, as arrays.

        Unless `exact`, a list of strings ends early if the forest spells its first ones in thousands of ways each.
        """
        return self._describe(Paths(self.graph, k, unique, exact))[0]

    def candidates(self, k: int, unique: bool = True) -> Candidates:
        """`nbest` with the source, and with each translation's words and links as arrays."""
        paths = Paths(self.graph, k, unique)
        nbest, ranks = self._describe(paths)
        target, links = Corpus(*path_words(paths, ranks)), Alignment(*path_links(paths, ranks))
        return Candidates(self.graph.lattice.words, nbest, target, links)

    def translations(self, k: int = 1, unique: bool = False, exact: bool = False) -> list[Translation]:
        """`nbest` as objects."""
        return _translations(self.nbest(k, unique, exact))

    def derivations(self, k: int = 1, unique: bool = False, exact: bool = False) -> list[Derivation]:
        """`translations` with their trees and word alignments."""
        paths = Paths(self.graph, k, unique, exact)
        nbest, ranks = self._describe(paths)
        return [
            Derivation(each.text, each.score, each.features, build_tree(self.graph, paths.edges(rank)))
            for each, rank in zip(_translations(nbest), ranks, strict=True)
        ]

    def _describe(self, paths: Paths) -> tuple[NBest, list[int]]:
        names, features = path_features(paths, self.scoring.models)
        if self.stateful:
            tables = self.stateful.replay(self.graph, map(paths.edges, range(len(paths))))
            names, features = _with_sums(names, features, self.stateful.names, tables)
        weights = self.scoring.weights
        scores = (features * [weights.get(name, 0.0) for name in names]).sum(axis=1)
        # The search adds in single precision, which can swap near ties. Rounding keeps its choice in true ones.
        ranks = (-scores.round(9)).argsort(kind="stable").tolist()
        return NBest(list(map(paths.text, ranks)), names, features[ranks], scores[ranks]), ranks

    def group_features(self, groups: Sequence[Sequence[int]]) -> tuple[list[str], NDArray[np.float64]]:
        """Names, and their values for each group of one derivation's edges. Output words are not counted."""
        names, features = group_features(self.graph, groups)
        if not (self.stateful and groups):
            return names, features
        (table,) = self.stateful.replay(self.graph, [[edge for group in groups for edge in group]])
        tables = np.split(table, np.cumsum([len(group) for group in groups[:-1]], dtype=int))
        return _with_sums(names, features, self.stateful.names, tables)

    def count_derivations(self) -> int:
        return self.graph.count_derivations()

    def yielding(self, words: Sequence[str], most_steps: int | None = None) -> "Forest":
        """The forest of just those derivations whose output is these words. Past `most_steps`, raise `TooMuchWork`."""
        graph = intersect(self.graph, words, most_steps)
        if graph is None:
            raise TooMuchWork(f"matching these words takes more than {most_steps:,} steps")
        return replace(self, graph=graph)

    def log_total(self, scale: float = 1.0) -> float:
        """The natural logarithm of the sum of exp(scale * score) over all derivations."""
        return self.graph.inside_outside(scale)[0]

    def edges(self, scale: float = 1.0) -> Iterator[Edge]:
        """The edges that are in some derivation, from the goal down, with posteriors by inside-outside."""
        posteriors = self.graph.inside_outside(scale)[1]
        reached = {len(self.graph) - 1}
        rule_of = cache(lambda grammar, rule: self.graph.grammars[grammar][rule])
        for head in reversed(range(len(self.graph))):
            for edge in self.graph.edges_of(head) if head in reached else ():
                grammar, rule, tails, arc_numbers, score = self.graph.edge(edge)
                reached.update(tails)
                arcs = [self.graph.lattice.arcs[arc] for arc in arc_numbers]
                yield Edge(head, tails, rule_of(grammar, rule), arcs, score, float(posteriors[edge]))


def _with_sums(
    names: list[str], features: NDArray[np.float64], more: list[str], tables: Iterable[NDArray[np.float32]]
) -> tuple[list[str], NDArray[np.float64]]:
    """More columns, whose value in each row is the sum of that row's table."""
    sums = np.reshape([table.sum(axis=0, dtype=np.float64) for table in tables], (len(features), len(more)))
    return names + more, np.hstack([features, sums])


def _translations(nbest: NBest) -> list[Translation]:
    return [
        Translation(text, score, {name: value for name, value in zip(nbest.feature_names, row, strict=True) if value})
        for text, score, row in zip(nbest.texts, nbest.scores.tolist(), nbest.features.tolist(), strict=True)
    ]
