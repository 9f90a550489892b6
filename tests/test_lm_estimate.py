import math
import random
from collections import Counter, defaultdict

import kenlm
import numpy as np
import pytest

from hiero.lm.arpa_writer import write_arpa
from hiero.lm.estimate import estimate
from hiero.text.corpus import Corpus
from hiero.text.files import read_lines


def random_lines(seed, lines=120, words=40):
    rng = random.Random(seed)
    weights = [1 / rank**1.3 for rank in range(1, words + 1)]
    return [" ".join(map(str, rng.choices(range(words), weights, k=rng.randrange(14)))) for _ in range(lines)]


def entries(tables):
    return {
        tuple(tables.vocabulary[word] for word in row): (float(probability), float(backoff))
        for ngrams in tables.orders
        for row, probability, backoff in zip(ngrams.words, ngrams.probabilities, ngrams.backoffs, strict=True)
    }


def arpa_entries(path):
    rows = (line.split("\t") for line in read_lines(path) if "\t" in line)
    return {row[1]: (float(row[0]), float(row[2]) if row[2:] else 0.0) for row in rows}


def assert_close(found, expected, tolerance):
    assert found.keys() == expected.keys()
    assert np.abs(np.array([found[key] for key in expected]) - list(expected.values())).max() < tolerance


def score(model, context, word):
    if (*context, word) in model:
        return model[*context, word][0]
    return model.get(context, (0, 0))[1] + score(model, context[1:], word)


def slow_kneser_ney(lines, order, thresholds):
    sentences = [("<s>", *line.split(), "</s>") for line in lines]
    counts = Counter(s[i : i + n] for s in sentences for n in range(1, order + 1) for i in range(len(s) - n + 1))
    extensions = Counter(ngram[1:] for ngram in counts)
    adjusted = {g: count if len(g) == order or g[0] == "<s>" else extensions[g] for g, count in counts.items()}
    adjusted["<s>",] = adjusted["<unk>",] = 0
    kept = {g for g in counts if counts[g] > thresholds[len(g) - 1]} | {("<s>",), ("</s>",), ("<unk>",)}
    probabilities, backoffs = {(): 1 / (sum(len(g) == 1 for g in kept) - 1)}, {}
    for length in range(1, order + 1):
        ngrams = [g for g in adjusted if len(g) == length]
        n = Counter(adjusted[g] for g in ngrams)
        discounts = [k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3) if n[1] and n[k]]
        discounts = [0, *discounts] if len(discounts) == 3 and min(discounts) > 1e-6 else [0, 0.5, 1, 1.5]
        own = {g: adjusted[g] - discounts[min(adjusted[g], 3)] if g in kept else 0 for g in ngrams}
        followers = defaultdict(list)
        for g in ngrams:
            followers[g[:-1]].append(g)
        for context, group in followers.items():
            total = sum(adjusted[g] for g in group)
            backoffs[context] = 1 - sum(own[g] for g in group) / total
            probabilities |= {g: own[g] / total + backoffs[context] * probabilities[g[1:]] for g in group}
    return {g: (math.log10(probabilities[g]), math.log10(backoffs.get(g, 1))) for g in kept}


@pytest.mark.parametrize(
    "thresholds", [[0], [2], [0, 0], [0] * 5, [0] * 12, [0] * 20, [0, 0, 1, 1], [3, 3, 4], [0, 1, 999], [999, 999]]
)
def test_kneser_ney_equals_the_definition(thresholds):
    for seed in range(3):
        lines = random_lines(seed)
        tables = estimate(Corpus.from_lines(lines), len(thresholds), prune=thresholds, threads=seed + 1)
        assert_close(entries(tables), slow_kneser_ney(lines, len(thresholds), thresholds), 1e-5)


@pytest.mark.parametrize(
    "lines", [["a"], ["a a a a a a"], ["", "a b", ""], ["c a t", "c o t"] * 50, random_lines(1, 20)]
)
@pytest.mark.parametrize("prune", [(), (0, 1), (1,)])
def test_every_context_sums_to_one(lines, prune):
    tables = estimate(Corpus.from_lines(lines), 4, prune=prune)
    model = entries(tables)
    for context in [(), *(ngram for ngram in model if len(ngram) < 4)]:
        total = sum(10 ** score(model, context, word) for word in tables.vocabulary if word != "<s>")
        assert total == pytest.approx(1, abs=1e-5)


def test_stupid_backoff_is_relative_frequency():
    model = entries(estimate(Corpus.from_lines(["a b", "a c", "a b c"]), 3, smoothing="stupid-backoff"))
    assert 10 ** score(model, ("<s>", "a"), "b") == pytest.approx(2 / 3)
    assert 10 ** score(model, ("a", "b"), "a") == pytest.approx(0.4 * 0.4 * 3 / 10)
    assert 10 ** score(model, (), "<unk>") == pytest.approx(0.4 / 10)


def test_threads_change_nothing():
    corpus = Corpus.from_lines(random_lines(0, 500))
    assert entries(estimate(corpus, threads=1)) == entries(estimate(corpus, threads=7))


def test_words_that_never_occur_are_left_out():
    assert list(estimate(Corpus.from_lines(["a b", "c"]).head(1)).vocabulary) == ["<unk>", "<s>", "</s>", "a", "b"]


@pytest.mark.parametrize("order", [1, 2, 5])
def test_kenlm_reads_the_file(tmp_path, order):
    long_word = "é" * 40
    tables = estimate(Corpus.from_lines([*random_lines(2), f"<s> </s> <unk> \\<s> a\u00a0b {long_word}"]), order)
    write_arpa(tables, tmp_path / "lm.arpa")
    model = entries(tables)
    assert_close(arpa_entries(tmp_path / "lm.arpa"), {" ".join(key): value for key, value in model.items()}, 1e-6)
    words = ("<s>", "0", "1", "\\<s>", "\\</s>", "\\<unk>", "\\\\<s>", "a\u00a0b", long_word, "</s>")
    expected = sum(score(model, words[:at], words[at]) for at in range(1, len(words)))
    assert kenlm.Model(str(tmp_path / "lm.arpa")).score(" ".join(words[1:-1])) == pytest.approx(expected, abs=1e-4)


def test_equals_lmplz(shared, hiero, tmp_path):
    folder = shared / "data" / "multi30k-fr-en"
    hiero("lm", "--text", next(folder.glob("train.tok.en*")), "--order", 5, "--output", "lm.arpa")
    assert_close(arpa_entries(tmp_path / "lm.arpa"), arpa_entries(folder / "lm.arpa.xz"), 1e-3)


def test_command_joins_texts_and_prunes(hiero, tmp_path):
    (tmp_path / "one").write_bytes(b"\xef\xbb\xbfa b\r\na c")
    (tmp_path / "two").write_text("a b\n")
    hiero("lm", "--text", "one", "--text", "two", "--order", 3, "--prune", "0,1", "--output", "lm.gz")
    assert {key for key in arpa_entries(tmp_path / "lm.gz") if key.count(" ") == 1} == {"<s> a", "a b", "b </s>"}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("\n\n", [], "no words"),
        ("a", ["--order", 0], "order must be"),
        ("a", ["--prune", "1,0"], "must not fall"),
        ("a", ["--prune", "x"], "not a valid integer"),
        ("a", ["--order", 1, "--prune", "0,1"], "2 pruning thresholds"),
    ],
)
def test_bad_requests_are_refused(hiero, tmp_path, text, options, message):
    assert message in hiero("lm", "--text", "-", "--output", "lm.arpa", *options, stdin=text, fails=True).stderr
    assert not (tmp_path / "lm.arpa").exists()
