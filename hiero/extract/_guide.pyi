from collections.abc import Sequence
from typing import final

from hiero.extract.settings import Settings

@final
class Guide:
    def __init__(
        self, starts: Sequence[int], ends: Sequence[int], words: Sequence[int], settings: Settings, max_span: int = 0
    ) -> None: ...
