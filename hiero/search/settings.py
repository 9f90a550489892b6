"""What a search may do, and how hard it tries."""

from dataclasses import dataclass

from hiero.errors import HieroError

_LARGEST = 2**31 - 2


@dataclass(frozen=True)
class SearchSettings:
    max_span: int = 12  # words under a rule other than glue; 0 is no limit
    max_targets: int = 0  # best rules kept for a source side; 0 keeps all
    pop_limit: int = 50
    pass_through: bool = True
    glue: bool = True
    goal: str = "S"

    def __post_init__(self) -> None:
        for name, least in (("max_span", 0), ("max_targets", 0), ("pop_limit", 1)):
            if not least <= getattr(self, name) <= _LARGEST:
                raise HieroError(f"{name} must be from {least} to {_LARGEST}, not {getattr(self, name)}")
