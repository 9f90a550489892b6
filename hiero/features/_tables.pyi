from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

def is_within(table: NDArray[np.floating], largest: float) -> bool: ...
def weighted_sums(table: NDArray[np.float32], weights: Sequence[float]) -> NDArray[np.float32]: ...
