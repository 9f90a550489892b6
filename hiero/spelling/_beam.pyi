from collections.abc import Iterable, Sequence
from typing import final

import numpy as np
from numpy.typing import NDArray

from hiero.lm.model import LanguageModel

@final
class Beam:
    def __init__(
        self,
        firsts: NDArray[np.int64],
        texts: Sequence[bytes],
        bonuses: Iterable[float],
        models: Sequence[LanguageModel],
        numbers: Sequence[Iterable[int]],
        listed: NDArray[np.uint64],
        listed_bonuses: NDArray[np.float32],
    ) -> None: ...
    def search(
        self, tokens: Sequence[int], width: int, margin: float, close: float, lists_all: bool
    ) -> tuple[list[tuple[float, list[int]]], int]: ...
