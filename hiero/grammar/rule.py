"""One rule as a Python object, for reading and for writing by hand. Kernels never use it."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from hiero.errors import HieroError

_NEEDS_ESCAPE = re.compile(r"\\*(\|\|\||\[.*\])", re.DOTALL)


class Gap(NamedTuple):
    """A nonterminal. The same number, from 1, pairs it across the two sides."""

    label: str
    number: int

    def __str__(self) -> str:
        return f"[{self.label},{self.number}]"


def escape(word: str) -> str:
    """A word as a grammar file spells it."""
    return "\\" + word if _NEEDS_ESCAPE.fullmatch(word) else word


def spell_label(name: str) -> str:
    """A treebank's or a peer's label, without the characters that the format keeps for itself."""
    return name.replace(",", "COMMA").replace("[", "LSB").replace("]", "RSB").replace("|", "BAR")


def format_features(features: Mapping[str, float]) -> str:
    return " ".join(f"{name}={value:.7g}" for name, value in features.items())


@dataclass(frozen=True)
class Rule:
    label: str
    source: tuple[str | Gap, ...]
    target: tuple[str | Gap, ...]
    features: Mapping[str, float] = field(default_factory=dict, hash=False)
    alignment: tuple[tuple[int, int], ...] = ()  # between places in the two sides, gaps counted

    def __post_init__(self) -> None:
        gaps = sorted(self.gaps)
        if not self.source:
            raise HieroError("a rule needs a source side")
        target_gaps = sorted([symbol for symbol in self.target if type(symbol) is Gap])
        if gaps != target_gaps or (gaps and len({gap.number for gap in gaps}) < len(gaps)):
            raise HieroError(f"each gap must stand once on each side of {self}")
        if not all(0 <= i < len(self.source) and 0 <= j < len(self.target) for i, j in self.alignment):
            raise HieroError(f"a link is out of range in {self}")
        if not all(map(math.isfinite, self.features.values())):
            raise HieroError(f"a feature is not a finite number in {self}")

    @property
    def gaps(self) -> list[Gap]:
        """In source order."""
        return [symbol for symbol in self.source if isinstance(symbol, Gap)]

    def __str__(self) -> str:
        sides = (
            " ".join(escape(s) if isinstance(s, str) else str(s) for s in side) for side in (self.source, self.target)
        )
        links = [" ".join(f"{i}-{j}" for i, j in self.alignment)] if self.alignment else []
        return " ||| ".join([f"[{self.label}]", *sides, format_features(self.features), *links])
