"""The scores that are reported. BLEU, chrF and TER are sacreBLEU's, which is imported only when they are asked for."""

import logging
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hiero.errors import HieroError
from hiero.evaluate.references import References, check_references
from hiero.text.files import split_tokens

if TYPE_CHECKING:
    from sacrebleu.metrics.base import Metric

METRICS = ("bleu", "chrf", "ter", "accuracy", "cer")
TOKENIZERS = ("13a", "none", "intl", "char", "zh")  # those of sacreBLEU that need no other package and no download
LONGEST_FOR_TER = 200  # words in a line; its time and memory grow with the square of that

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Score:
    """A corpus score, in percent. Scores are comparable when their signatures are equal."""

    name: str
    score: float
    signature: str
    details: str = ""

    def __str__(self) -> str:
        return f"{self.name}|{self.signature} = {self.score:.2f} {self.details}".rstrip()


@dataclass(frozen=True)
class Comparison:
    """A system's score, half the width of its 95% interval, and its p-value against the baseline."""

    score: Score
    margin: float
    p_value: float | None  # None for the baseline itself


def score(
    hypotheses: Sequence[str],
    references: References,
    metrics: Sequence[str] = (),
    tokenize: str = "13a",
    lowercase: bool = False,
) -> list[Score]:
    """Score by each metric named; by default BLEU, chrF and, if no line is too long for it, TER."""
    check_references(references, len(hypotheses))
    if not metrics:
        obstacle = _ter_obstacle([hypotheses, *references])
        if obstacle:
            _log.warning("leaving out TER: %s", obstacle)
        metrics = ["bleu", "chrf"] if obstacle else ["bleu", "chrf", "ter"]
    _check_request(metrics, METRICS, tokenize, [hypotheses, *references])
    return [_score(name, hypotheses, references, tokenize, lowercase) for name in metrics]


def compare(
    systems: Mapping[str, Sequence[str]],
    references: References,
    metric: str = "bleu",
    tokenize: str = "13a",
    lowercase: bool = False,
) -> dict[str, Comparison]:
    """Test each system against the first by sacreBLEU's paired bootstrap resampling, under its fixed seed."""
    from sacrebleu.significance import PairedTest, Result

    if not systems:
        raise HieroError("there are no systems to compare")
    for hypotheses in systems.values():
        check_references(references, len(hypotheses))
    _check_request([metric], METRICS[:3], tokenize, [*systems.values(), *references])
    scorer = _sacrebleu_metric(metric, references, tokenize, lowercase)
    signatures, columns = PairedTest(list(systems.items()), {metric: scorer}, None, test_type="bs")()
    [(name, signature)] = signatures.items()
    baseline = list(next(iter(systems.values())))
    comparisons = {}
    for (system, hypotheses), result in zip(systems.items(), columns[name], strict=True):
        assert isinstance(result, Result) and result.ci is not None
        # sacreBLEU gives a copy of the baseline the smallest p-value there is.
        p_value = 1.0 if result.p_value is not None and list(hypotheses) == baseline else result.p_value
        comparisons[system] = Comparison(Score(name, result.score, str(signature)), float(result.ci), p_value)
    return comparisons


def _ter_obstacle(texts: Sequence[Sequence[str]]) -> str | None:
    for number, lines in enumerate(zip(*texts, strict=True), 1):
        words = max(len(line.split()) for line in lines)  # split as TER itself does
        if words > LONGEST_FOR_TER:
            return f"line {number} has {words} words, and TER takes at most {LONGEST_FOR_TER}"
    return None


def _check_request(metrics: Sequence[str], known: Sequence[str], tokenize: str, texts: Sequence[Sequence[str]]) -> None:
    for name in metrics:
        if name not in known:
            raise HieroError(f"the metric '{name}' is not one of {', '.join(known)}")
    if tokenize not in TOKENIZERS:
        raise HieroError(f"the tokeniser '{tokenize}' is not one of {', '.join(TOKENIZERS)}")
    if "ter" in metrics and (obstacle := _ter_obstacle(texts)):
        raise HieroError(obstacle)


def _sacrebleu_metric(name: str, references: References, tokenize: str, lowercase: bool) -> "Metric":
    from sacrebleu import BLEU, CHRF, TER

    if name == "bleu":  # `force` silences the warning about text that looks tokenised
        return BLEU(tokenize=tokenize, lowercase=lowercase, force=tokenize == "none", references=references)
    return CHRF(lowercase=lowercase, references=references) if name == "chrf" else TER(references=references)


def _score(name: str, hypotheses: Sequence[str], references: References, tokenize: str, lowercase: bool) -> Score:
    if name in ("accuracy", "cer"):
        return _spelling_score(name, hypotheses, references, lowercase)
    metric = _sacrebleu_metric(name, references, tokenize, lowercase)
    result = metric.corpus_score(hypotheses, None)
    details = str(result).removeprefix(f"{result.name} = {result.score:.2f}").strip()
    return Score(result.name, result.score, str(metric.get_signature()), details)


def _spelling_score(name: str, hypotheses: Sequence[str], references: References, lowercase: bool) -> Score:
    """Word accuracy (each line is one item) or character error rate, each line against its nearest reference."""
    from rapidfuzz.distance import Levenshtein

    exact = edits = characters = 0
    for lines in zip(hypotheses, *references, strict=True):
        composed = (unicodedata.normalize("NFC", line.lower() if lowercase else line) for line in lines)
        hypothesis, *wanted = (" ".join(split_tokens(line)) for line in composed)
        distance, length = min((Levenshtein.distance(hypothesis, line), len(line)) for line in wanted)
        exact += distance == 0
        edits += distance
        characters += length
    signature = f"nrefs:{len(references)}|case:{'lc' if lowercase else 'mixed'}"
    if name == "accuracy":
        return Score("Accuracy", 100 * exact / len(hypotheses), signature, f"({exact} of {len(hypotheses)} lines)")
    rate = edits / characters if characters else min(edits, 1)
    return Score("CER", 100 * rate, signature, f"({edits} edits, {characters} characters)")
