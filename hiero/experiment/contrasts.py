"""How two systems' translations of one test set differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hiero.experiment.parallel_text import ParallelText

_SHOWN = 10  # lines of each kind


class ScoredLines(NamedTuple):
    system: str
    lines: Sequence[str]
    scores: Sequence[float]


@dataclass(frozen=True)
class Change:
    """Of a corpus score."""

    metric: str
    size: float
    is_gain: bool
    p_value: float


@dataclass(frozen=True)
class Difference:
    line: int
    source: str
    reference: str
    before: str
    after: str
    change: float  # of the line's own score
    gain: float  # the same, turned round if lower is better


@dataclass(frozen=True)
class Contrast:
    baseline: str
    system: str
    changes: list[Change]
    differing: int  # lines, of which so many are better and worse
    better: int
    worse: int
    gains: list[Difference]  # the largest first
    losses: list[Difference]
    ties: list[Difference]  # only as many as the gains and losses leave room for


def contrast(
    baseline: ScoredLines, other: ScoredLines, text: ParallelText, changes: list[Change], lower_is_better: bool
) -> Contrast:
    differences = []
    for at, (before, after) in enumerate(zip(baseline.lines, other.lines, strict=True)):
        if before != after:
            change = other.scores[at] - baseline.scores[at]
            gain = -change if lower_is_better else change
            differences.append(Difference(at + 1, text.source[at], text.targets[0][at], before, after, change, gain))
    differences.sort(key=lambda each: -abs(each.gain))
    gains, losses = [each for each in differences if each.gain > 0], [each for each in differences if each.gain < 0]
    ties = differences[len(gains) + len(losses) : _SHOWN]
    counts = len(differences), len(gains), len(losses)
    return Contrast(baseline.system, other.system, changes, *counts, gains[:_SHOWN], losses[:_SHOWN], ties)
