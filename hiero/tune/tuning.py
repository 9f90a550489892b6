"""The tuning loop: decode, pool the lists, optimise on the pool, and again."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hiero.evaluate.objectives import Bleu, Metric
from hiero.evaluate.references import References
from hiero.forest.nbest import NBest
from hiero.tune.mert import mert
from hiero.tune.mira import mira
from hiero.tune.pool import Pool
from hiero.tune.pro import pro
from hiero.tune.settings import TuningSettings
from hiero.weights import Weights, check_weights

Decode = Callable[[Weights, int], Sequence[NBest]]

_OPTIMIZERS = {"mert": mert, "mira": mira, "pro": pro}
_LEAST_GAIN = 0.02  # the points of the metric that new weights must gain on the pool to be worth decoding with
_PROGRESS = 0.2  # points in one round
_PATIENCE = 3  # rounds in a row that may fail to beat the best
# A trust region, relative to the weights' size. The first lists hold nothing like the output of very different weights.
_FIRST_REACH = 0.3

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Round:
    """One decoding of the development set."""

    score: float  # by the metric that is tuned for
    bleu: float  # whatever that metric is
    pool_size: int


@dataclass(frozen=True)
class TuningResult:
    """The weights of the best round, their scores, and all rounds; the first had the initial weights."""

    weights: dict[str, float]
    score: float
    bleu: float
    curve: list[Round]


def tune(
    decode: Decode,
    references: References,
    initial_weights: Weights,
    settings: TuningSettings | None = None,
    metric: Metric | None = None,
) -> TuningResult:
    """Find the weights under which `decode(weights, k)`, a k-best list for each sentence, scores highest.

    `references` has a sequence of lines for each reference file, tokenised as the translations are.
    A `metric` takes the place of the one that the settings name.
    """
    settings = settings or TuningSettings()
    check_weights(initial_weights)
    pool = Pool(references, initial_weights, metric or settings.metric)
    random = np.random.default_rng(settings.seed)
    tried = [dict(initial_weights)]
    curve: list[Round] = []
    name = pool.metric.title
    while True:
        is_last = len(tried) == settings.rounds
        curve.append(_pooled(decode(tried[-1], 1 if is_last else settings.kbest), pool, references))
        _log.info("round %d: %s %.2f, %d translations pooled", len(curve), name, curve[-1].score, len(pool))
        best = max(range(len(curve)), key=lambda number: curve[number].score)
        if is_last or len(curve) - best > _PATIENCE:
            break
        reach = math.inf if settings.method == "mert" else _FIRST_REACH * len(curve)
        weights, gain = optimize(pool, tried[-1], initial_weights, settings, random, reach)
        # While the score rises, the pool is mostly of translations that new weights would not list, and hides gains.
        has_gained = len(curve) > 1 and curve[-1].score > max(each.score for each in curve[:-1]) + _PROGRESS
        if gain < _LEAST_GAIN and not (has_gained and gain):
            break
        tried.append(weights)
    _log.info("keeping the weights of round %d: %s %.2f", best + 1, name, curve[best].score)
    return TuningResult(tried[best], curve[best].score, curve[best].bleu, curve)


def _pooled(lists: Sequence[NBest], pool: Pool, references: References) -> Round:
    score = bleu = pool.add(lists)
    if type(pool.metric) is not Bleu:
        bleu = Bleu().corpus_score([nbest.texts[0] if nbest else "" for nbest in lists], references)
    return Round(score, bleu, len(pool))


def optimize(
    pool: Pool,
    start: Weights,
    scale_of: Weights,
    settings: TuningSettings,
    random: np.random.Generator,
    reach: float = math.inf,
) -> tuple[dict[str, float], float]:
    """Better weights than `start` for the pool, of the same size as `scale_of`, and the points that they gain on it.

    They are at most `reach` times its size away. A feature that tells no two translations apart keeps its weight.
    """
    candidates, units = pool.candidates()
    before, model = (np.array([each.get(name, 0.0) for name in pool.feature_numbers]) for each in (start, scale_of))
    if not candidates.shares.any():
        return dict(start), 0.0
    origin = candidates.normalized(before * units)
    found = candidates.normalized(_OPTIMIZERS[settings.method](candidates, origin, settings, random))
    if (distance := candidates.size_of(found - origin)) > reach:
        found = candidates.normalized(origin + (found - origin) * reach / distance)
    after = np.where(candidates.shares > 0, found * (candidates.size_of(model * units) or 1) / units, before)
    gain = candidates.quality(found) - candidates.quality(origin)
    return dict(zip(pool.feature_numbers, after.tolist(), strict=True)), gain
