import math
import random
from dataclasses import replace

import numpy as np
import pytest

from hiero import store
from hiero.align.links import AlignedCorpus, Alignment
from hiero.align.train import train_aligner
from hiero.forest.nbest import NBest
from hiero.rerank._events import EDGE, Walk, add_by_pair
from hiero.rerank._network import HIDDEN_UNITS, ROW_SIZE, Network
from hiero.rerank.events import RARE, VIEWS, Pairs, common_words
from hiero.rerank.lists import reweighted
from hiero.rerank.predictor import Predictor
from hiero.rerank.reranker import DEFAULT_WEIGHTS, Reranker
from hiero.rerank.tuning import tune_reranker
from hiero.text.corpus import Corpus
from hiero.text.vocabulary import Vocabulary
from hiero.tune.settings import TuningSettings


def corpus_of(sources, targets, links):
    sides = (Corpus.from_lines(map(" ".join, side)) for side in (sources, targets))
    return AlignedCorpus(*sides, Alignment.from_pairs(links))


def listed(*texts):
    """The decoder likes each a little less than the one before."""
    scores = -0.01 * np.arange(len(texts))
    return NBest(texts, ["Decoder"], scores[:, None], scores)


def slow_scores(arrays, contexts, labels):
    words, gates, outputs = (array.astype(float) for array in arrays)
    hidden = np.maximum((words[contexts] * gates).sum(axis=1)[:, :HIDDEN_UNITS], 0)
    return (hidden * outputs[labels, :HIDDEN_UNITS]).sum(axis=1) + outputs[labels, HIDDEN_UNITS]


def test_scores_equal_the_slow_way():
    generator = np.random.default_rng(0)
    arrays = [generator.standard_normal((rows, ROW_SIZE), np.float32) for rows in (4, 3, 5)]
    contexts, labels = (
        generator.integers(4, size=(900, 3), dtype=np.int32),
        generator.integers(5, size=900, dtype=np.int32),
    )
    assert Network(*arrays).scores(contexts, labels) == pytest.approx(slow_scores(arrays, contexts, labels), abs=1e-3)


def test_compacted_scores_do_not_depend_on_the_events_before():
    generator = np.random.default_rng(0)
    network = Network(*(generator.standard_normal((rows, ROW_SIZE), np.float32) for rows in (900, 3, 900))).compacted()
    contexts, labels = (generator.integers(900, size=size, dtype=np.int32) for size in ((500, 3), 500))
    singly = [network.scores(contexts[n : n + 1], labels[n : n + 1])[0] for n in range(500)]
    assert network.scores(contexts, labels).tolist() == singly


@pytest.mark.parametrize("part", range(3))
def test_a_step_follows_the_gradient(part):
    generator = np.random.default_rng(part)
    before = [0.2 * generator.random((rows, ROW_SIZE), np.float32) - np.float32(0.09) for rows in (3, 3, 4)]
    for array in before:
        array[:, HIDDEN_UNITS:] = 0
    context, choices = np.array([[2, 0, 1]], np.int32), np.array([[1, 3, 0, 2]], np.int32)
    after = [array.copy() for array in before]
    Network(*after).learn(context, choices)

    def likelihood(unit, change):
        arrays = [array.astype(float) for array in before]
        arrays[part][0, unit] += change
        odds = np.exp(slow_scores(arrays, context.repeat(4, axis=0), choices[0]))
        return math.log(odds[0]) - np.log(odds + 3).sum()

    gradient = np.array([likelihood(unit, 1e-6) - likelihood(unit, -1e-6) for unit in range(HIDDEN_UNITS)])
    step = (after[part] - before[part])[0, :HIDDEN_UNITS]
    assert step / np.linalg.norm(step) == pytest.approx(gradient / np.linalg.norm(gradient), abs=1e-2)


def slow_events(name, source, target, links):
    """One pair's events: each is the words of its context, and then its label."""

    def around(words, place, distances):
        return [words[place + each] if 0 <= place + each < len(words) else EDGE for each in distances]

    if name == "Choice":
        for i in range(len(source)):
            label = around(target, max((e for f, e in links if f == i), default=-1), [0])
            yield around(source, i, [0, -4, -3, -2, -1, 1, 2, 3, 4]) + label
        return
    source_of = {-1: -1, len(target): len(source)} | {j: i for i, j in sorted(links)}
    if name == "Jump":
        earlier = last = -1
        for j, i in sorted(source_of.items())[1:]:
            size = sum(abs(i - last) >= least for least in (1, 2, 3, 4, 6, 9))
            context = around(source, last, [0, -2, -1, 1, 2, 3]) + around(source, earlier, [0])
            yield context + around(target, j, [-1, -2, -3]) + [6 + size if i > last else 6 - size]
            earlier, last = last, i
        return
    way = 1 if name in ("Forward", "Next") else -1
    for j in range(-1, len(target) + 1)[::way][1:]:
        if name == "Previous":
            yield around(target, j, [1, 2, 3, 4, 5, 6, 0])
            continue
        if name == "Next":
            last = source_of[max(place for place in source_of if place < j)]
            yield around(target, j, [-1, -2, -3, -4]) + around(source, last, range(-1, 5)) + around(target, j, [0])
            continue
        linked = j
        while linked not in source_of:
            linked += way
        yield around(source, source_of[linked], [0, -3, -2, -1, 1, 2, 3]) + around(
            target, j, [-way, -2 * way, -3 * way, -4 * way, 0]
        )


@pytest.mark.parametrize("name", VIEWS)
def test_events_equal_the_slow_way(name):
    chance = random.Random(1)
    sources, targets = ([chance.choices("abcdez", k=chance.randrange(13)) for _ in range(60)] for _ in range(2))
    links = [
        [(i, j) for i in range(len(source)) for j in range(len(target)) if chance.random() < 0.12]
        for source, target in zip(sources, targets, strict=True)
    ]
    known = Vocabulary("abcde")
    numbers = {word: 2 + known.find(word) for word in known} | {"z": RARE}
    pairs = Pairs.of(corpus_of(sources, targets, links), known, known)
    events, merged = VIEWS[name](Walk(*pairs)), VIEWS[name](Walk(*pairs, merges=True))
    assert events.contexts.max() < events.inputs and events.labels.max() < events.outputs
    rows = np.column_stack([events.contexts % (len(known) + 2), events.labels])
    expected = [
        list(slow_events(name, [numbers[word] for word in source], [numbers[word] for word in target], each))
        for source, target, each in zip(sources, targets, links, strict=True)
    ]
    assert sorted(rows.tolist()) == sorted(row for pair in expected for row in pair)
    distinct = np.column_stack([merged.contexts % (len(known) + 2), merged.labels])
    assert sorted(distinct.tolist()) == np.unique(rows, axis=0).tolist()
    assert np.array_equal(merged.keys[merged.numbers], events.keys)
    values, sums = distinct.sum(axis=1), np.zeros((len(expected), 3))
    add_by_pair(merged.numbers, merged.pairs, values.astype(np.float32), -values.astype(float), sums, 1)
    assert sums.tolist() == [[0, total, -total] for total in (sum(map(sum, pair)) for pair in expected)]


@pytest.fixture(scope="module")
def corpus():
    """Word for word, but that `vol` is `flight` with `avion` two words on, and otherwise `theft`."""
    chance = random.Random(2)
    sources, targets = [], []
    for _ in range(2500):
        source = [f"f{number}" for number in chance.sample(range(12), 5)]
        place, cue = chance.randrange(3), chance.choice(["avion", "voleur"])
        source[place], source[place + 2] = "vol", cue
        meanings = {"vol": "flight" if cue == "avion" else "theft", "avion": "plane", "voleur": "thief"}
        sources.append(source)
        targets.append([meanings.get(word, word.replace("f", "e")) for word in source])
    return corpus_of(sources, targets, [[(i, i) for i in range(5)]] * len(sources))


@pytest.fixture(scope="module")
def reranker(corpus):
    return Reranker.train(corpus, threads=1)


@pytest.fixture(scope="module")
def aligner(corpus):
    return train_aligner(corpus.source, corpus.target, threads=1)


def test_probabilities_add_up_to_about_one(corpus):
    events = VIEWS["Choice"](Walk(*Pairs.of(corpus, common_words(corpus.source), common_words(corpus.target))))
    predictor = Predictor.train(events, 3, np.random.default_rng(0))
    each_label = (events._replace(labels=np.full_like(events.labels, label)) for label in range(events.outputs))
    totals = sum(10 ** sum(predictor.scores(each)) for each in each_label)
    assert np.median(totals) == pytest.approx(1, abs=0.15)
    assert np.median(10 ** sum(predictor.scores(events))) > 0.85


@pytest.mark.parametrize(
    ("source", "wrong", "right"),
    [
        ("f1 vol f2 avion f3", "e1 theft e2 plane e3", "e1 flight e2 plane e3"),
        ("f1 vol f2 voleur f3", "e1 flight e2 thief e3", "e1 theft e2 thief e3"),
        ("f1 vol f2 avion f3", "e3 flight e2 plane e1", "e1 flight e2 plane e3"),
        ("f1 vol f2 avion f3", "e1 flight e2 plane", "e1 flight e2 plane e3"),
    ],
)
def test_the_right_translation_comes_first(reranker, aligner, source, wrong, right):
    assert reranker.rerank(listed(wrong, right), source.split(), aligner).texts == [right, wrong]


def test_odd_lists(reranker, aligner):
    odd = reranker.rerank(listed("", "<s> ||| \u2028", "e1 " * 3000), ["never", "seen\tit"], aligner)
    assert len(odd) == 3 and np.isfinite(odd.scores).all()
    for nbest, source in (listed(), ["f1"]), (listed("e1"), ["f1"]), (listed("e2", "e1"), ["f1"] * 2000):
        assert reranker.rerank(nbest, source, aligner) is nbest


def test_it_depends_on_the_seed_and_not_on_threads_or_storage(corpus, reranker, aligner, tmp_path):
    store.save(tmp_path, "reranker", Reranker.train(corpus, threads=3).to_parts())
    loaded, other = Reranker.from_parts(store.load(tmp_path, "reranker")[1]), Reranker.train(corpus, seed=2)
    first, same, different = (
        each.rerank(listed("e1 flight", "theft e1"), ["f1", "vol"], aligner).scores.tolist()
        for each in (reranker, loaded, other)
    )
    assert first == same != different


def test_tuning_overrules_a_misleading_decoder(corpus, reranker, aligner):
    references = [" ".join(corpus.target[n]) for n in range(40)]
    lists = [
        reranker.describe(listed(right.replace("flight", "theft") + " e0", right), corpus.source[n], aligner)
        for n, right in enumerate(references)
    ]
    lists = [replace(each, scores=2000 * each.scores) for each in lists]
    assert [reweighted(each, DEFAULT_WEIGHTS).texts[0] for each in lists] != references
    weights = tune_reranker(lists, [references], {"Decoder": 2000}, TuningSettings(threads=1))
    assert [reweighted(each, weights).texts[0] for each in lists] == references
