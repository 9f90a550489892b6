from itertools import combinations, pairwise

import numpy as np
import pytest

from hiero.evaluate.bleu import corpus_bleu, sentence_bleus
from hiero.forest.nbest import NBest
from hiero.tune._line_search import LineSearch
from hiero.tune._online import OnlineLearner
from hiero.tune.pool import Pool

NAMES = ["A", "B", "C"]
REFERENCE_LENGTH_COLUMN = 1


def nbest(texts, names, features):
    return NBest(texts, names, np.array(features, float).reshape(len(texts), len(names)), np.zeros(len(texts)))


def random_candidates(rng, sentences=6):
    def texts(count):
        return [" ".join(rng.choice(list("abc"), rng.integers(3, 9))) for _ in range(count)]

    pool = Pool([texts(sentences)], NAMES)
    sizes = [8, *rng.integers(0, 9, sentences - 1)]
    pool.add([nbest(texts(size), NAMES, rng.integers(-2, 3, (size, 3))) for size in sizes])
    return pool.candidates()[0]


def dense(candidates):
    return np.stack([candidates.scores(axis) for axis in np.eye(len(candidates.shares))], axis=1)


@pytest.mark.parametrize("seed", range(60))
def test_line_search_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    candidates = random_candidates(rng)
    spans = list(pairwise(candidates.offsets))
    repeats, reach = rng.integers(0, 3, len(spans)), [0.7, 1000][seed % 2]
    # Small whole numbers make parallel lines, equal lines and corners that coincide.
    draw = [lambda size: rng.normal(size=size), lambda size: rng.integers(-3, 4, size) * 1.0][seed // 2 % 2]
    scores, slopes = draw(spans[-1][1]), draw(spans[-1][1]).astype(np.float32)

    def bleu_at(step):
        moved = scores + step * slopes.astype(float)
        rows = [first + moved[first:end].argmax() for first, end in spans]
        return corpus_bleu(candidates.statistics[np.repeat(rows, repeats)])

    pairs = [(i, j) for span in spans for i, j in combinations(range(*span), 2) if slopes[i] != slopes[j]]
    crossings = {(scores[i] - scores[j]) / (float(slopes[j]) - float(slopes[i])) for i, j in pairs}
    edges = sorted({-reach, reach, *(step for step in crossings if abs(step) < reach)})
    best = max(bleu_at(0), *(bleu_at((low + high) / 2) for low, high in pairwise(edges)))

    search = LineSearch(candidates, scores, repeats)
    step, gain = search.best_step(slopes, reach)
    assert search.bleu + gain == pytest.approx(best) == bleu_at(step)
    held_step, held_gain = search.best_step(slopes, reach, 1, 3)
    assert held_gain == pytest.approx(bleu_at(held_step) - bleu_at(0) - held_step - 3 * held_step**2)
    search.move(slopes, step)
    assert search.bleu == pytest.approx(best)


@pytest.mark.parametrize("seed", range(10))
def test_mira_equals_the_slow_way(seed):
    rng = np.random.default_rng(seed)
    candidates = random_candidates(rng)
    features, weights, order = dense(candidates), rng.normal(size=3), rng.integers(len(candidates), size=30)
    learner, background, history = OnlineLearner(candidates, weights), np.full(10, 5.0), []
    learner.mira_pass(order, background.copy(), 0.2, 0.9)
    for sentence in order:
        rows = slice(*candidates.offsets[sentence : sentence + 2])
        scores = features[rows] @ weights
        gains = sentence_bleus(candidates.statistics[rows], background) * background[REFERENCE_LENGTH_COLUMN] / 100
        hope, fear = (scores + gains).argmax(), (scores - gains).argmax()
        difference = features[rows][hope] - features[rows][fear]
        loss = gains[hope] - gains[fear] - difference @ weights
        if loss > 0 and difference.any():
            weights = weights + min(0.2, loss / (difference @ difference)) * difference
        background = 0.9 * background + candidates.statistics[rows][scores.argmax()]
        history.append(weights)
    assert learner.average() == pytest.approx(np.mean(history, axis=0))


def test_logistic_regression_equals_the_slow_way():
    rng = np.random.default_rng(1)
    candidates = random_candidates(rng)
    features, weights, history = dense(candidates), rng.normal(size=3), []
    pairs = rng.integers(len(features), size=(50, 2))
    learner = OnlineLearner(candidates, weights)
    learner.logistic_pass(pairs, 0.1)
    for difference in features[pairs[:, 0]] - features[pairs[:, 1]]:
        weights = weights + 0.1 * difference / (1 + np.exp(difference @ weights))
        history.append(weights)
    assert learner.average() == pytest.approx(np.mean(history, axis=0))


def test_the_pool_merges_lists_whatever_features_they_name():
    pool = Pool([["a b"]], ["A"])
    assert pool.add([nbest(["a b", "a", "a"], ["B", "A"], [[1, 2], [0, 5], [0, 5]])]) == pytest.approx(100)
    assert pool.add([nbest(["b", "a", "a"], ["A", "C"], [[5, 0], [5 + 1e-6, 0], [5, 7]])]) < 100
    candidates, units = pool.candidates()
    assert len(pool) == 4 and list(pool.feature_numbers) == NAMES
    assert dense(candidates) * units + [2, 1, 0] == pytest.approx(
        np.array([[2, 1, 0], [5, 0, 0], [5, 0, 0], [5, 0, 7]])
    )
