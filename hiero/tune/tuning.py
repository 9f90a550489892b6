"""The tuning loop: decode, pool the lists, optimise on the pool, and again."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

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
_LEAST_GAIN = 0.02  # the BLEU that new weights must gain on the pool to be worth decoding with
_PATIENCE = 3  # rounds in a row that may fail to beat the best

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Round:
    """One decoding of the development set."""

    bleu: float
    pool_size: int


@dataclass(frozen=True)
class TuningResult:
    """The weights of the best round, their BLEU, and all rounds; the first had the initial weights."""

    weights: dict[str, float]
    bleu: float
    curve: list[Round]


def tune(
    decode: Decode, references: References, initial_weights: Weights, settings: TuningSettings | None = None
) -> TuningResult:
    """Find the weights under which `decode(weights, k)`, a k-best list for each sentence, has the highest BLEU.

    `references` has a sequence of lines for each reference file, tokenised as the translations are.
    """
    settings = settings or TuningSettings()
    check_weights(initial_weights)
    pool = Pool(references, initial_weights)
    random = np.random.default_rng(settings.seed)
    tried = [dict(initial_weights)]
    curve: list[Round] = []
    while True:
        is_last = len(tried) == settings.rounds
        curve.append(Round(pool.add(decode(tried[-1], 1 if is_last else settings.kbest)), len(pool)))
        _log.info("round %d: BLEU %.2f, %d translations pooled", len(curve), curve[-1].bleu, len(pool))
        best = max(range(len(curve)), key=lambda number: curve[number].bleu)
        if is_last or len(curve) - best > _PATIENCE:
            break
        weights, gain = optimize(pool, tried[-1], initial_weights, settings, random)
        if gain < _LEAST_GAIN:
            break
        tried.append(weights)
    _log.info("keeping the weights of round %d: BLEU %.2f", best + 1, curve[best].bleu)
    return TuningResult(tried[best], curve[best].bleu, curve)


def optimize(
    pool: Pool, start: Weights, scale_of: Weights, settings: TuningSettings, random: np.random.Generator
) -> tuple[dict[str, float], float]:
    """Better weights than `start` for the pool, of the same size as `scale_of`, and the BLEU that they gain on it.

    A feature that tells no two translations apart keeps its weight.
    """
    candidates, units = pool.candidates()
    before, model = (np.array([each.get(name, 0.0) for name in pool.feature_numbers]) for each in (start, scale_of))
    if not candidates.shares.any():
        return dict(start), 0.0
    origin = candidates.normalized(before * units)
    found = candidates.normalized(_OPTIMIZERS[settings.method](candidates, origin, settings, random))
    after = np.where(candidates.shares > 0, found * (candidates.size_of(model * units) or 1) / units, before)
    gain = candidates.bleu(found) - candidates.bleu(origin)
    return dict(zip(pool.feature_numbers, after.tolist(), strict=True)), gain
