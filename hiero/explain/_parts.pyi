from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from hiero.forest.graph import Graph
from hiero.lm.model import LanguageModel

def edge_features(graph: Graph, groups: Sequence[Sequence[int]]) -> tuple[list[str], NDArray[np.float64]]: ...
def word_features(model: LanguageModel, words: Iterable[str]) -> list[tuple[float, bool]]: ...
