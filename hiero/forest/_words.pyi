from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from hiero.forest._kbest import Paths
from hiero.text.vocabulary import Vocabulary

def linked_words(paths: Paths, rank: int) -> tuple[list[str], list[tuple[int, int]]]: ...
def path_words(paths: Paths, ranks: Iterable[int]) -> tuple[Vocabulary, NDArray[np.int32], NDArray[np.int64]]: ...
def path_links(paths: Paths, ranks: Iterable[int]) -> tuple[NDArray[np.int32], NDArray[np.int64]]: ...
