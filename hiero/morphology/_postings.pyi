from collections.abc import Sequence
from typing import final

import numpy as np
from numpy.typing import NDArray

from hiero.text.corpus import Corpus

@final
class Postings:
    def __init__(
        self, starts: NDArray[np.int64], words: NDArray[np.int32], norms: NDArray[np.float32], spellings: Corpus
    ) -> None: ...
    def nearest(self, ngrams: Sequence[int], most: int) -> list[tuple[int, float]]: ...
    def differing_in_one_place(self, spelling: str, ngrams: Sequence[int] | None) -> list[int]: ...
