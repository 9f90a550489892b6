import numpy as np
from numpy.typing import NDArray

from hiero.lm.counts import Integers, Level

def scratch(size: int) -> Integers: ...
def look_left(
    text: Integers, positions: Integers, counts: Integers, preceding: Integers, extensions: Integers, words: int
) -> Integers: ...
def extend_left(
    positions: Integers,
    counts: Integers,
    preceding: Integers,
    first: int,
    cursors: Integers,
    new_positions: Integers,
    new_suffixes: Integers,
    new_counts: Integers,
) -> None: ...
def link_contexts(level: Level, lower: Level, first_word: int, end_word: int) -> None: ...
def interpolate(
    level: Level,
    first: int,
    end: int,
    discounts: NDArray[np.float64],
    threshold: int,
    probabilities: NDArray[np.float32],
    lower_backoffs: NDArray[np.float32],
) -> None: ...
def spell(first_words: Integers, suffixes: Integers, lower_words: Integers, words: Integers) -> None: ...
