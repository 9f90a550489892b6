import numpy as np
from numpy.typing import NDArray

from hiero.text.files import FilePath

def parse_block(block: bytes, path: FilePath, first_line: int) -> tuple[NDArray[np.int32], NDArray[np.int64]]: ...
def format_block(links: NDArray[np.int32], offsets: NDArray[np.int64]) -> bytes: ...
