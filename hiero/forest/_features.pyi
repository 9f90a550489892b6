from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from hiero.forest._kbest import Paths
from hiero.lm.model import LanguageModel

def path_features(paths: Paths, models: Mapping[str, LanguageModel]) -> tuple[list[str], NDArray[np.float64]]: ...
