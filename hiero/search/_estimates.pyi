from collections.abc import Iterable
from typing import final

from hiero.lm.model import LanguageModel

@final
class Estimates: ...

@final
class Estimator:
    def __init__(self, models: Iterable[LanguageModel]) -> None: ...
