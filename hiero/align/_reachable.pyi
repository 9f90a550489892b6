import numpy as np
from numpy.typing import NDArray

def check_pairs(links: NDArray[np.int32], offsets: NDArray[np.int64]) -> NDArray[np.bool_]: ...
