import math
import random
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from hiero.align.links import AlignedCorpus, Alignment
from hiero.errors import HieroError
from hiero.features import TrainingData, feature_from_parts, feature_to_parts, train_feature
from hiero.forest.candidates import Candidates
from hiero.forest.nbest import NBest
from hiero.lm.scorer import score_words
from hiero.rerank.likelihood import most_likely
from hiero.rerank.lists import rescored
from hiero.spelling import lstm
from hiero.spelling.beam import BeamSearch
from hiero.spelling.chunks import Chunker
from hiero.spelling.network import Network, Weights
from hiero.text.corpus import Corpus


def spelt(words):
    return Corpus.from_lines(map(" ".join, words))


def data_of(pairs, **more):
    source, target = map(spelt, zip(*pairs, strict=True))
    return TrainingData(AlignedCorpus(source, target, Alignment.from_pairs([[]] * len(source))), target, **more)


def listed(word, *answers):
    nbest = NBest([" ".join(answer) for answer in answers], [], np.zeros((len(answers), 0)), np.zeros(len(answers)))
    return Candidates(list(word), nbest, spelt(answers), Alignment.from_pairs([[]] * len(answers)))


def cuts(word, answer, longest):
    """Every way to give each letter a chunk, as lists of links."""
    for lengths in product(range(longest + 1), repeat=len(word)):
        if sum(lengths) == len(answer):
            ends = np.cumsum(lengths).tolist()
            yield [(letter, answer[end - size : end]) for letter, end, size in zip(word, ends, lengths, strict=True)]


@pytest.mark.parametrize("seed", range(5))
def test_chunks_equal_brute_force(seed):
    rng = random.Random(seed)
    pairs = [["".join(rng.choices(letters, k=rng.randint(2, 4))) for letters in ("abc", "xy")] for _ in range(30)]
    source, target = map(spelt, zip(*pairs, strict=True))
    chunker = Chunker.train(source, target)
    paths = [list(cuts(*pair, chunker.longest)) for pair in pairs]
    chances = {link: 0.1 ** abs(len(link[1]) - 1) for each in paths for path in each for link in path}
    for _ in range(8):
        counts, totals = Counter(), Counter()
        for each in paths:
            odds = np.array([math.prod(map(chances.get, path)) for path in each])
            for path, share in zip(each, odds / odds.sum(), strict=True):
                for link in path:
                    counts[link] += share
                    totals[link[0]] += share
        chances = {link: counts[link] / totals[link[0]] for link in chances}
    cut = chunker.cut(source, target)
    best = [max(math.prod(map(chances.get, path)) for path in each) for each in paths]
    assert 10 ** np.add.reduceat(cut.scores, cut.offsets[:-1]) == pytest.approx(best, rel=1e-5)


def small_network(seed):
    generator = np.random.default_rng(seed)
    arrays = Network.untrained(4, 3, generator).weights
    return Network(Weights(*(array + generator.normal(0, 0.1, array.shape) for array in arrays)))


def plain_log_probabilities(network, tokens, labels):
    own, totals, size = network.weights, np.zeros(2), network.weights.label_bias.shape[2]
    states = lstm.run(own.vectors[tokens[:, None]], own.from_input, own.from_state, own.gate_bias)[0][:, 0]
    for head, place in product(range(2), range(len(tokens))):
        near = (place + (step + 1) * (1 if head else -1) for step in range(3))
        rows = [step * (size + 1) + (labels[at] if 0 <= at < len(labels) else size) for step, at in enumerate(near)]
        hidden = np.maximum(states[place] @ own.from_states[head] + own.from_labels[head, rows].sum(axis=0), 0)
        scores = hidden @ own.to_labels[head] + own.label_bias[head, 0]
        totals[head] += scores[labels[place]] - np.logaddexp.reduce(scores)
    return totals


@pytest.mark.parametrize("seed", range(5))
def test_the_reader_equals_the_plain_sums(seed):
    generator, network = np.random.default_rng(seed), small_network(seed)
    tokens = generator.integers(4, size=generator.integers(1, 14))
    rows = np.tile(generator.integers(3, size=len(tokens)), (4, 1))
    rows[np.arange(4), generator.integers(len(tokens), size=4)] = generator.integers(3, size=4)
    wanted = np.array([plain_log_probabilities(network, tokens, labels) for labels in rows]).T
    assert network.reader.log_probabilities(tokens, rows) == pytest.approx(wanted, abs=1e-3)
    assert np.diff(network.reader.contrast(tokens.tolist(), rows.tolist())) == pytest.approx(
        np.diff(wanted[1]), abs=1e-3
    )
    with pytest.raises(ValueError, match="out of range"):
        network.reader.log_probabilities(tokens, rows + 3)


def test_each_heads_labellings_add_up_to_one():
    labellings = np.array(list(product(range(3), repeat=5)))
    totals = np.exp(small_network(0).reader.log_probabilities(np.array([1, 3, 0, 2, 2]), labellings)).sum(axis=1)
    assert totals == pytest.approx([1, 1], abs=1e-4)


@pytest.mark.parametrize("name", Weights._fields)
def test_the_gradient_is_the_slope_of_the_loss(name, monkeypatch):
    monkeypatch.setattr("hiero.spelling.network.LABEL_SMOOTHING", 0)
    generator, network = np.random.default_rng(1), small_network(1)
    tokens, labels = generator.integers(4, size=(5, 2)), generator.integers(3, size=(5, 2))
    array = getattr(network.weights, name)
    direction = generator.normal(size=array.shape)

    def loss(step):
        moved = Network(network.weights._replace(**{name: array + step * direction}))
        return -sum(plain_log_probabilities(moved, tokens[:, word], labels[:, word]).sum() for word in range(2))

    slope = (getattr(network.gradient(tokens, labels, None), name) * direction).sum()
    assert slope == pytest.approx((loss(1e-7) - loss(-1e-7)) / 2e-7, rel=1e-3)


@pytest.fixture(scope="module")
def harmony():
    """A first `a` is `A` in a word that ends in `e`, however far on that is; `x` is two letters."""
    rng = random.Random(1)
    words = ["a" + "".join(rng.choices("bcdx", k=5)) + rng.choice("eo") for _ in range(400)]
    return [(word, word.replace("a", "A" if word[-1] == "e" else "a").replace("x", "ks")) for word in words]


def test_the_tagger_sees_the_whole_word(harmony):
    tagger = train_feature("tagger", data_of(harmony), {"networks": 1, "passes": 10})
    for word, right, wrong in (
        ("abxdcbe", "Abksdcbe", "abksdcbe"),
        ("abxdcbo", "abksdcbo", "Abksdcbo"),
    ):
        values = tagger.table(listed(word, right, wrong))
        assert values[0, :2].sum() > values[1, :2].sum() + 1


@pytest.mark.parametrize("name", ["joint-ngrams", "tagger"])
def test_odd_candidates_score_low_on_any_number_of_threads(harmony, name):
    options = {"passes": 1} if name == "tagger" else {}
    one, other = (train_feature(name, data_of(harmony, threads=threads), options) for threads in (1, 2))
    candidates = listed("abxo", "abkso", "abo", "", "z" * 500)
    values = one.table(candidates)
    assert (values == other.table(candidates)).all() and values[:, :2].sum(axis=1).argmax() == 0
    assert one.table(listed("", "a")).shape == one.table(listed("?" * 300, "")).shape == (1, 3)


def test_a_tagger_with_the_wrong_arrays_is_refused(harmony):
    parts = feature_to_parts(train_feature("tagger", data_of(harmony[:9]), {"networks": 1, "passes": 1}))
    parts["parts"]["labels"] = parts["parts"]["labels"][1:]
    with pytest.raises(HieroError, match="'tagger' has arrays whose shapes"):
        feature_from_parts(parts)


def test_known_words_go_by_counts_and_by_neighbours():
    text = [("vor", "vor"), ("dem", "dem")] * 6 + [("vor", "für"), ("die", "die")] * 4 + [("held", "out")]
    source, target = map(spelt, zip(*text, strict=True))
    data = data_of([*dict.fromkeys(text[:-1])])
    known = train_feature("known-words", data, {"source": source, "target": target})

    def best(feature, after):
        candidates = replace(listed("vor", "for", "für", "vor"), neighbours=([], list(after)))
        return (feature.table(candidates) @ list(feature.weights.values())).argmax()

    assert [best(known, after) for after in ("", "dem", "die", "new")] == [2, 2, 1, 2]
    assert not known.table(listed("held", "out", "in")).any()
    counts = np.array([9 if answer == "für" else 1 for _, answer in text])
    assert best(train_feature("known-words", data, {"source": source, "target": target, "counts": counts}), "") == 1


def test_a_word_list_gives_presence_and_counts():
    options = {"words": spelt(["cat", "cot", "cat"]), "counts": np.array([150, 2, 50])}
    words = train_feature("word-list", data_of([("a", "b")]), options)
    assert words.table(listed("kat", "cat", "cot", "cut")).tolist() == [[1, 2], [1, 0], [0, 0]]


def test_likelihood_finds_the_weights_that_made_the_answers():
    generator = np.random.default_rng(0)
    tables = generator.normal(size=(1500, 6, 2))
    lists = [NBest(list("abcdef"), ["Decoder", "New"], table, 4 * table[:, 0]) for table in tables]
    right = [np.arange(6) == (table @ [1, -2] + generator.gumbel(size=6)).argmax() for table in tables]
    added = most_likely(lists, right, {"Decoder": 4}, {"New": 0, "Unmet": 7}, 1)
    assert added == pytest.approx({"Decoder": -3, "New": -2, "Unmet": 7}, abs=0.15)
    assert rescored(lists[0], added).scores == pytest.approx(tables[0] @ [1, -2], abs=0.4)


@pytest.mark.parametrize("seed", range(3))
def test_a_wide_beam_equals_brute_force(seed):
    rng = random.Random(seed)
    words = ["".join(rng.choices("abc", k=rng.randint(2, 6))) for _ in range(150)]
    data = data_of([(word, "".join(rng.choice([each, each.upper()]) for each in word)) for word in words])
    joint, trained = train_feature("joint-ngrams", data), train_feature("training-words", data)
    weights = {"JointForward": 1.0, "JointBackward": 1.0, "Trained": 0.7, "TrainedCount": 0.2}
    search, links = BeamSearch(joint, [trained], weights, ()), joint.inventory
    for word in "a", "cab", "bbac":
        options = [np.flatnonzero(links.tokens == joint.chunker.source_tokens.find(each)) for each in word]
        best = {}
        for path in map(list, product(*options)):
            text, numbers = "".join(links.chunks[link] for link in path).split(), list(map(str, links.words[path]))
            score = score_words(joint.models[0], numbers) + score_words(joint.models[1], numbers[::-1])
            score += 0.1 * links.scores[path].sum() + trained.values(listed(word, "".join(text)))[0] @ [0.7, 0.2]
            best["".join(text)] = max(score, best.get("".join(text), -np.inf))
        found = {"".join(map("".join, chunks)): score for score, chunks in search.spellings(word, 5000)}
        assert found == pytest.approx(best, abs=1e-3)
        assert list(found.values()) == sorted(found.values(), reverse=True)
