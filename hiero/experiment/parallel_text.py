"""Raw lines with their translations."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class ParallelText:
    source: list[str]
    targets: list[list[str]]  # the lines of each reference translation
    input_format: str = "text"  # of the source

    def filled(self) -> list[int]:
        """The numbers, from 0, of the lines that have both a source and a translation."""
        rows = enumerate(zip(self.source, *self.targets, strict=True))
        return [number for number, (source, *targets) in rows if source.strip() and "".join(targets).strip()]

    def select(self, lines: Iterable[int]) -> "ParallelText":
        numbers = list(lines)
        source, *targets = ([side[n] for n in numbers] for side in (self.source, *self.targets))
        return ParallelText(source, targets, self.input_format)
