from collections.abc import Iterable

from hiero.forest.graph import Graph

def intersect(graph: Graph, words: Iterable[str]) -> Graph: ...
