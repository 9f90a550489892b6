from typing import final

import numpy as np
from numpy.typing import NDArray

@final
class Grid:
    def __init__(
        self,
        source: NDArray[np.int32],
        source_offsets: NDArray[np.int64],
        target: NDArray[np.int32],
        target_offsets: NDArray[np.int64],
        longest: int,
    ) -> None: ...
    def estimate(self, iterations: int) -> tuple[NDArray[np.uint64], NDArray[np.float64], NDArray[np.float64]]: ...
    def best_paths(
        self, links: Links
    ) -> tuple[NDArray[np.uint64], NDArray[np.uint64], NDArray[np.float64], NDArray[np.int32]]: ...

@final
class Links:
    def __init__(self, keys: NDArray[np.uint64], probabilities: NDArray[np.float64]) -> None: ...
