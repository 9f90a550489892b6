from collections.abc import Iterable, Sequence
from typing import final

import numpy as np
from numpy.typing import NDArray

STATE_UNITS: int
HIDDEN_UNITS: int
HISTORY_LENGTH: int

@final
class Reader:
    def __init__(self, weights: Iterable[NDArray[np.float32]]) -> None: ...
    def log_probabilities(self, tokens: NDArray[np.intp], labels: NDArray[np.intp]) -> NDArray[np.float32]: ...
    def contrast(self, tokens: Sequence[int], rows: Sequence[Sequence[int]]) -> list[float]: ...
