"""What an experiment found: its systems' translations, scored and compared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from hiero.evaluate.metrics import METRICS, compare, score
from hiero.evaluate.references import References
from hiero.experiment.cache import Cache, Timing
from hiero.experiment.config import ScoreSettings
from hiero.experiment.inputs import ParallelText
from hiero.experiment.steps import Tuned

_SAMPLES = 10
_TESTABLE_METRICS = METRICS[:3]


class Scored(TypedDict):
    name: str
    score: float
    signature: str
    details: str
    margin: float | None  # half the width of the 95% interval
    p_value: float | None  # against the first system


@dataclass(frozen=True)
class Sample:
    line: int
    source: str
    reference: str
    translations: dict[str, str]  # by system


@dataclass(frozen=True)
class Evaluation:
    """The systems that were tested on the same references."""

    test: str
    sentences: int
    scores: dict[str, list[Scored]]  # by system
    samples: list[Sample]


@dataclass(frozen=True)
class SystemResult:
    settings: dict[str, object]
    tuning: Tuned | None
    steps: list[Timing]


@dataclass(frozen=True)
class Results:
    """`results.json` has the same fields."""

    name: str
    folder: Path
    systems: dict[str, SystemResult]
    evaluations: list[Evaluation]


@dataclass(frozen=True)
class Output:
    system: str
    test: str
    text: ParallelText
    translations: list[str]


def evaluate(outputs: Sequence[Output], settings: ScoreSettings, cache: Cache) -> list[Evaluation]:
    groups: dict[tuple[object, ...], list[Output]] = {}
    for output in outputs:
        groups.setdefault((output.test, *map(tuple, output.text.targets)), []).append(output)
    return [_evaluate(group, settings, cache) for group in groups.values()]


def _evaluate(outputs: Sequence[Output], settings: ScoreSettings, cache: Cache) -> Evaluation:
    test, text = outputs[0].test, outputs[0].text
    systems = {output.system: output.translations for output in outputs}
    scores = cache.run(f"score {test}", score_systems, systems, text.targets, settings)
    filled = text.filled()
    samples = [
        Sample(n + 1, text.source[n], text.targets[0][n], {system: lines[n] for system, lines in systems.items()})
        for n in filled[:: -(-len(filled) // _SAMPLES)]
    ]
    return Evaluation(test, len(text.source), scores, samples)


def score_systems(
    systems: Mapping[str, Sequence[str]], references: References, settings: ScoreSettings
) -> dict[str, list[Scored]]:
    scores: dict[str, list[Scored]] = {system: [] for system in systems}
    options = settings.tokenize, settings.lowercase
    for metric in settings.metrics:
        tested = compare(systems, references, metric, *options) if metric in _TESTABLE_METRICS else {}
        for system, lines in systems.items():
            [found], test = score(lines, references, [metric], *options), tested.get(system)
            scores[system].append(
                Scored(
                    name=found.name,
                    score=found.score,
                    signature=found.signature,
                    details=found.details,
                    margin=test.margin if test else None,
                    p_value=test.p_value if test else None,
                )
            )
    return scores
