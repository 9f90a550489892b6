from collections.abc import Sequence
from typing import final

import numpy as np
from numpy.typing import NDArray

from hiero.chart.chart import Chart
from hiero.text.lattice import Arc

LENGTHS_SHAPE: tuple[int, int]

@final
class Points:
    def __init__(
        self,
        rows: NDArray[np.float32 | np.int8],
        step: float,
        lengths: NDArray[np.float32],
        final: int,
        arcs: Sequence[Arc],
        tokens: NDArray[np.int32],
    ) -> None: ...
    def edge_features(self, chart: Chart, columns: int, orders: Sequence[int]) -> NDArray[np.float32]: ...
