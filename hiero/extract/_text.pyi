import numpy as np
from numpy.typing import NDArray

from hiero.extract._counts import Counts

MARGIN: int

def project(
    source: NDArray[np.int32], links: NDArray[np.int32], link_starts: NDArray[np.int32], max_span: int
) -> NDArray[np.uint64]: ...
def sort_suffixes(words: NDArray[np.int32], depth: int, repeats: Counts | None = None) -> NDArray[np.int32]: ...
