"""What counts as a rule, and how rules are scored and pruned."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, get_args

from hiero.errors import HieroError

Smoothing = Literal["relative-frequency", "good-turing", "kneser-ney"]

_UNBOUNDED = 2**31 - 1
# The kernels keep a span in a 64-bit mask, and have room for four gaps.
_RANGES = {
    "max_span": (1, 63),
    "max_symbols": (1, 63),
    "max_gaps": (0, 4),
    "min_aligned": (0, 63),
    "max_targets": (0, _UNBOUNDED),
    "max_labellings": (0, _UNBOUNDED),
    "sample": (0, _UNBOUNDED),
    "gap_targets": (0, _UNBOUNDED),
    "gap_sample": (0, _UNBOUNDED),
    "least_share": (0, 1),
    "gap_count": (1, _UNBOUNDED),
    "inner_gaps": (0, 4),
}

# No rule has a gap to leave an unaligned word beside, so phrases must take such words in at their edges.
PHRASES_ONLY: dict[str, Any] = {"max_gaps": 0, "loose": True}


@dataclass(frozen=True)
class Settings:
    max_span: int = 10  # words on each side of the phrase pair that a rule comes from
    max_symbols: int = 5  # words and gaps in a source side
    max_gaps: int = 2
    min_aligned: int = 1  # aligned words in a source side
    adjacent_gaps: bool = False  # may gaps stand side by side in the source?
    loose: bool = False  # may a rule have unaligned words at its edges? Its gaps never do.
    max_targets: int = 30  # rules kept for each source side; 0 keeps all
    max_labellings: int = 20  # with trees, the ways to label a rule that are kept; 0 keeps all
    smoothing: Smoothing = "kneser-ney"
    significance: float | None = None  # by how much a rule's -ln p must pass that of a pair of words seen once
    sample: int = 300  # occurrences of a source side that an index reads; 0 reads all
    # Rules with gaps are most of the work, and few of them are ever used.
    gap_targets: int = 0  # a lower `max_targets` for a source side with a gap; 0 sets none
    gap_sample: int = 0  # a lower `sample` for it, likewise
    gap_count: int = 1  # the least count of a rule with gaps, but for one gap in a source side that was seen once
    inner_gaps: int = 4  # a lower `max_gaps` for those between a source side's words
    loose_beside_gaps: bool = True  # may a rule be `loose` if its source side starts or ends with a gap?
    least_share: float = 0.0  # a rule is kept only if its count is this share of its commonest rival's

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            if not least <= (value := getattr(self, name)) <= most:
                raise HieroError(f"{name.replace('_', '-')} must be from {least} to {most}, not {value}")
        if self.smoothing not in get_args(Smoothing):
            raise HieroError(f"smoothing must be one of {', '.join(get_args(Smoothing))}, not '{self.smoothing}'")
        if self.significance is not None and not math.isfinite(self.significance):
            raise HieroError(f"significance must be a finite number, not {self.significance}")

    def within(self, **limits: int) -> Self:
        """With none of these settings above its limit. A setting of 0 has had no limit, but for the numbers of gaps."""
        lower: dict[str, Any] = {
            name: min(getattr(self, name), limit) if name.endswith("_gaps") else _tighter(getattr(self, name), limit)
            for name, limit in limits.items()
        }
        return replace(self, **lower)

    @property
    def limits_with_gaps(self) -> tuple[int, int]:
        """The rules kept and the occurrences read for a source side that has a gap."""
        return _tighter(self.max_targets, self.gap_targets), _tighter(self.sample, self.gap_sample)


def _tighter(first: int, second: int) -> int:
    return min(first or second, second or first)
