from collections.abc import Sequence
from typing import Any, final

from numpy.typing import NDArray

@final
class Weights:
    def __init__(self, tables: Sequence[Sequence[NDArray[Any]]]) -> None: ...
    def total(self, features: Sequence[int], prior: float) -> float: ...
