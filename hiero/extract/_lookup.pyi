from collections.abc import Sequence
from typing import final

from hiero.extract._guide import Guide
from hiero.extract._scoring import Scorer
from hiero.extract.index import Segment
from hiero.extract.settings import Settings
from hiero.grammar.grammar import GrammarBuilder

@final
class RuleCache:
    def __new__(cls, size: int = ...) -> RuleCache: ...

@final
class Lookup:
    def __init__(self, segments: Sequence[Segment], settings: Settings, scorer: Scorer) -> None: ...
    def add_rules(self, builder: GrammarBuilder, guide: Guide, cache: RuleCache) -> None: ...
    def places(self, source: list[int], target: list[int]) -> list[tuple[int, int]]: ...
