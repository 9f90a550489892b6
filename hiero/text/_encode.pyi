import numpy as np
from numpy.typing import NDArray

from hiero.text.vocabulary import Vocabulary

def encode_block(block: bytes, vocabulary: Vocabulary) -> tuple[NDArray[np.int32], NDArray[np.int64]]: ...
