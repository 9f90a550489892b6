from collections.abc import Iterator
from typing import final

import numpy as np
from numpy.typing import NDArray

from hiero.extract._batch import Batch
from hiero.extract._scoring import Scorer
from hiero.text.vocabulary import Vocabulary

@final
class Formatter:
    def __init__(self, source_words: Vocabulary, target_words: Vocabulary, labels: Vocabulary) -> None: ...
    def format(self, batch: Batch, scorer: Scorer) -> Iterator[tuple[NDArray[np.uint8], int]]: ...
