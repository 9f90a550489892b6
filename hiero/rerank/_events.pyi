from typing import TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from hiero.align.links import Alignment
from hiero.extract._counts import Counts

_Integers: TypeAlias = NDArray[np.int32]
_Side: TypeAlias = tuple[_Integers, NDArray[np.int64], int]
_Events: TypeAlias = tuple[_Integers, _Integers, _Integers, _Integers, _Integers, int, int, int]

EDGE: int

@final
class Walk:
    def __init__(self, source: _Side, target: _Side, alignment: Alignment, merges: bool = False) -> None: ...
    def words(self, way: int) -> _Events: ...
    def sequels(self, way: int, history: int, ahead: int) -> _Events: ...
    def choices(self) -> _Events: ...
    def jumps(self) -> _Events: ...

def log_shares(
    keys: _Integers,
    labels: _Integers,
    together: Counts,
    key_counts: _Integers,
    label_shares: NDArray[np.float32],
    general: float,
) -> NDArray[np.float64]: ...
def add_by_pair(
    numbers: _Integers,
    pairs: _Integers,
    corrections: NDArray[np.floating],
    shares: NDArray[np.floating],
    sums: NDArray[np.float64],
    column: int,
) -> None: ...
