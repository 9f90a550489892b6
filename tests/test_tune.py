import numpy as np
import pytest
import sacrebleu

from hiero.errors import HieroError
from hiero.forest.nbest import NBest
from hiero.tune.length import fit_length
from hiero.tune.pool import Pool
from hiero.tune.settings import TuningSettings
from hiero.tune.tuning import optimize, tune

each_method = pytest.mark.parametrize("method", ["mert", "mira", "pro"])
START = {"Errors": 0.0, "Length": 0.5, "Noise": 1.0, "Constant": -3.0}


class Task:
    """Each sentence has a fixed set of damaged copies of its reference; a feature hints at the damage."""

    def __init__(self, sentences=60, longest=12, words=40, sparse=False, seed=0):
        rng = np.random.default_rng(seed)
        self.references, self.lists = [[]], []
        for _ in range(sentences):
            wanted = rng.integers(words, size=rng.integers(1, longest + 1))
            wrong = rng.random((40, len(wanted))) < 0.35
            copies = np.where(wrong, rng.integers(words, words + 3, len(wanted)) + 3 * wanted, wanted)
            copies = [copy[: len(wanted) - rng.integers(2)] for copy in copies]
            lengths = np.array([len(copy) for copy in copies])
            errors = np.array([np.count_nonzero(copy >= words) for copy in copies])
            columns = {"Length": lengths, "Noise": rng.normal(size=40), "Constant": np.ones(40)}
            if sparse:
                columns |= {f"Has_{word}": [word in copy for copy in copies] for word in np.unique(np.hstack(copies))}
            else:
                columns["Errors"] = errors + rng.normal(0, 0.3, 40)
            self.references[0].append(" ".join(map(str, wanted)))
            texts = [" ".join(map(str, copy)) for copy in copies]
            self.lists.append((texts, list(columns), np.column_stack(list(columns.values()))))

    def decode(self, weights, k):
        lists = []
        for texts, names, features in self.lists:
            scores = features @ np.array([weights.get(name, 0) for name in names])
            best = np.argsort(-scores, kind="stable")[:k]
            lists.append(NBest([texts[row] for row in best], names, features[best], scores[best]))
        return lists

    def bleu(self, weights):
        best = [nbest.texts[0] if nbest else "" for nbest in self.decode(weights, 1)]
        return sacrebleu.BLEU(tokenize="none", effective_order=True).corpus_score(best, self.references).score

    def tune(self, start=START, **settings):
        return tune(self.decode, self.references, start, TuningSettings(**{"kbest": 15, "threads": 1, **settings}))


@each_method
@pytest.mark.parametrize("start", [START, dict.fromkeys(START, 0.0), {}])
def test_tuned_weights_do_well_on_other_sentences(method, start):
    task, held_out = Task(), Task(seed=1)
    result = task.tune(start, method=method)
    assert result.bleu == pytest.approx(task.bleu(result.weights)) == max(each.bleu for each in result.curve)
    assert result.curve[0].bleu == pytest.approx(task.bleu(start))
    assert held_out.bleu(result.weights) > held_out.bleu({"Errors": -1, "Length": 0.5}) - 3
    assert result.weights["Constant"] == start.get("Constant", 0)


@each_method
def test_ten_words_of_a_few_characters(method):
    task = Task(sentences=10, longest=3)
    assert task.tune(method=method).bleu > task.bleu(START) + 10


@pytest.mark.parametrize("method", ["mira", "pro"])
def test_thousands_of_sparse_features(method):
    task, held_out = Task(400, words=600, sparse=True), Task(words=600, sparse=True, seed=1)
    result = task.tune({"Length": 1, "Noise": 0.1}, method=method, rounds=3)
    assert len(result.weights) > 1500
    assert held_out.bleu(result.weights) > held_out.bleu({"Length": 1, "Noise": 0.1}) + 15


@each_method
def test_results_depend_on_the_seed_and_not_on_threads(method):
    task = Task()
    results = [
        task.tune(method=method, rounds=2, threads=threads, seed=seed) for threads, seed in [(1, 1), (3, 1), (1, 2)]
    ]
    assert results[0] == results[1] != results[2]


@each_method
def test_the_scale_of_the_weights_is_kept(method):
    task = Task()
    small = task.tune(method=method).weights
    large = task.tune({name: 1024 * value for name, value in START.items()}, method=method).weights
    assert large == pytest.approx({name: 1024 * value for name, value in small.items()})
    assert 0.3 < abs(small["Errors"]) < 3


@each_method
def test_empty_lists_and_references(method):
    task = Task()
    task.lists[0] = ([], [], np.zeros((0, 0)))
    task.references[0][1] = ""
    task.references.append(Task(seed=1).references[0])
    result = task.tune(method=method)
    assert result.bleu == pytest.approx(task.bleu(result.weights)) and result.bleu > task.bleu(START) + 10


@each_method
@pytest.mark.parametrize("emptied", ["lists", "references"])
def test_with_nothing_to_learn_the_weights_stay(method, emptied):
    task = Task(5)
    setattr(task, emptied, {"lists": [([], [], np.zeros((0, 0)))] * 5, "references": [[""] * 5]}[emptied])
    result = task.tune(method=method)
    assert (result.weights, result.bleu, len(result.curve)) == (START, 0, 1)


def pool_of(task):
    pool = Pool(task.references, START)
    pool.add(task.decode(START, 40))
    return pool


@pytest.mark.parametrize("reach", [0.1, 0.3])
def test_a_step_stays_within_its_reach(reach):
    pool = pool_of(Task())
    candidates, units = pool.candidates()

    def distance(*limit):
        weights, _ = optimize(pool, START, START, TuningSettings(threads=1), np.random.default_rng(0), *limit)
        before, after = (candidates.normalized(units * list(each.values())) for each in (START, weights))
        return candidates.size_of(after - before)

    assert reach / 2 < distance(reach) < 1.3 * reach < distance()


def test_the_length_is_fitted_by_its_own_weight_alone():
    candidates, units = pool_of(Task()).candidates()
    short = candidates.normalized(units * [-1, -0.3, 0, 0])
    fitted = fit_length(candidates, short)
    assert np.sign((fitted - short).round(9)).tolist() == [0, 1, 0, 0]
    assert candidates.quality(fitted) > candidates.quality(short)


def test_weights_that_decode_worse_are_not_kept():
    task = Task()
    result = tune(
        lambda weights, k: task.decode(START if weights == START else {"Errors": 1}, k), task.references, START
    )
    assert result.weights == START and 1 < len(result.curve) < TuningSettings().rounds


def test_bad_requests_are_refused():
    task = Task(3)
    with pytest.raises(HieroError, match="3 sentences but reference 1 has 2"):
        tune(task.decode, [task.references[0][:2]], START)
    with pytest.raises(HieroError, match="weight of Noise is nan"):
        task.tune({"Noise": np.nan})
    for setting in [{"method": "sgd"}, {"rounds": 0}, {"regularization": np.nan}]:
        with pytest.raises(HieroError, match=next(iter(setting))):
            task.tune(**setting)


@pytest.mark.parametrize(("second", "rounds"), [("a b c d e", 3), ("a b c d x", 2)])
def test_a_step_that_gains_nothing_on_the_pool_is_taken_only_after_progress(second, rounds, monkeypatch):
    texts, gains = iter(["a b c d x", second, second]), iter([1.0, -0.5, -0.5])
    monkeypatch.setattr("hiero.tune.tuning.optimize", lambda *_: ({"F": 1.0}, next(gains)))

    def decode(_weights, _k):
        return [NBest([next(texts)], ["F"], np.ones((1, 1)), np.ones(1))]

    assert len(tune(decode, [["a b c d e"]], {"F": 1.0}).curve) == rounds
