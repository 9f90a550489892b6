"""What is common to the peers' tables of rules."""

from dataclasses import dataclass
from enum import Enum

from hiero.text.files import FilePath


class Form(Enum):
    MOSES_RULES = "moses-rules"
    MOSES_PHRASES = "moses-phrases"
    JOSHUA = "joshua-rules"


@dataclass(frozen=True)
class Table:
    path: FilePath
    form: Form
    name: str  # its unnamed values become the features `name_0`, `name_1`, ...
    columns: int | None = None  # how many of them each rule has, if that is known
    counters: tuple[str, ...] = ()  # features that are 1 on each rule
