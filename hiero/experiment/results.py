"""What an experiment found: its systems' translations, scored and compared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import TypedDict

from hiero.evaluate.metrics import compare, line_scores, score
from hiero.evaluate.references import References
from hiero.experiment.cache import Cache, Timing
from hiero.experiment.config import ScoreSettings
from hiero.experiment.contrasts import Change, Contrast, ScoredLines, contrast
from hiero.experiment.parallel_text import ParallelText
from hiero.experiment.steps import Tuned

_SAMPLES = 10
_BEST_FOR_LINES = ("chrf", "chrf++", "cer", "per")  # they tell a near miss from a far one, however short the line


class Scored(TypedDict):
    name: str
    score: float
    signature: str
    details: str
    lower_is_better: bool
    is_best: bool
    margin: float  # half the width of the 95% interval
    p_value: float | None  # against the first system
    p_values: dict[str, float]  # against each earlier one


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
    line_metric: str  # which tells gains from losses
    contrasts: list[Contrast]  # of every pair of systems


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
    language: str | None = None  # the target's


def evaluate(outputs: Sequence[Output], settings: ScoreSettings, cache: Cache) -> list[Evaluation]:
    groups: dict[tuple[object, ...], list[Output]] = {}
    for output in outputs:
        groups.setdefault((output.test, *map(tuple, output.text.targets)), []).append(output)
    return [_evaluate(group, settings, cache) for group in groups.values()]


def _evaluate(outputs: Sequence[Output], settings: ScoreSettings, cache: Cache) -> Evaluation:
    test, text, language = outputs[0].test, outputs[0].text, outputs[0].language
    systems = {output.system: output.translations for output in outputs}
    scores = cache.run(f"score {test}", score_systems, systems, text.targets, settings, language)
    filled = text.filled()
    samples = [
        Sample(n + 1, text.source[n], text.targets[0][n], {system: lines[n] for system, lines in systems.items()})
        for n in filled[:: -(-len(filled) // _SAMPLES)]
    ]
    metric = next(name for name in (*_BEST_FOR_LINES, *settings.metrics) if name in settings.metrics)
    column = scores[outputs[0].system][list(settings.metrics).index(metric)]
    options = text.targets, metric, settings.tokenize, settings.lowercase, language
    scored = (ScoredLines(system, lines, line_scores(lines, *options)) for system, lines in systems.items())
    contrasts = [
        contrast(baseline, other, text, _changes(scores, baseline.system, other.system), column["lower_is_better"])
        for baseline, other in combinations(scored if len(systems) > 1 else (), 2)
    ]
    return Evaluation(test, len(text.source), scores, samples, column["name"], contrasts)


def _changes(scores: Mapping[str, Sequence[Scored]], baseline: str, system: str) -> list[Change]:
    changes = []
    for before, after in zip(scores[baseline], scores[system], strict=True):
        size = after["score"] - before["score"]
        is_gain = size < 0 if after["lower_is_better"] else size > 0
        changes.append(Change(after["name"], size, is_gain, after["p_values"][baseline]))
    return changes


def score_systems(
    systems: Mapping[str, Sequence[str]], references: References, settings: ScoreSettings, language: str | None = None
) -> dict[str, list[Scored]]:
    scores: dict[str, list[Scored]] = {system: [] for system in systems}
    names, options = list(systems), (settings.tokenize, settings.lowercase, language)
    for metric in settings.metrics:
        found = {system: score(lines, references, [metric], *options)[0] for system, lines in systems.items()}
        best = (min if found[names[0]].lower_is_better else max)(each.score for each in found.values())
        tests = {
            baseline: compare({name: systems[name] for name in names[at:]}, references, metric, *options)
            for at, baseline in enumerate(names[:-1] or names)
        }
        for system, own in found.items():
            p_values = {
                baseline: p_value
                for baseline, test in tests.items()
                if system in test and (p_value := test[system].p_value) is not None
            }
            scores[system].append(
                Scored(
                    name=own.name,
                    score=own.score,
                    signature=own.signature,
                    details=own.details,
                    lower_is_better=own.lower_is_better,
                    is_best=own.score == best,
                    margin=tests[names[0]][system].margin,
                    p_value=p_values.get(names[0]),
                    p_values=p_values,
                )
            )
    return scores
