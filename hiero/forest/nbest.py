"""A k-best list in the form that tuning reads."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class NBest:
    """Translations of one sentence, best first. A feature that is not named is 0 for all of them."""

    texts: Sequence[str]  # tokens joined by single spaces
    feature_names: Sequence[str]
    features: NDArray[np.float64]  # a row for each text, a column for each name
    scores: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.texts)
