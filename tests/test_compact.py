"""The compact forms of tables, language models, indexes and networks give what the full forms do."""

import random
from itertools import product

import numpy as np
import pytest
from extract_oracle import by_sides, corpus_of, random_pairs, unpruned

from hiero._core.packed import PackedTable
from hiero.align.links import AlignedCorpus, Alignment
from hiero.extract._counts import Counts
from hiero.extract.index import Index
from hiero.lm.estimate import estimate
from hiero.lm.model import LanguageModel
from hiero.lm.quantise import quantise
from hiero.lm.scorer import score_words
from hiero.rerank._network import ROW_SIZE, Network
from hiero.text.corpus import Corpus
from hiero.text.lattice import Lattice


@pytest.mark.parametrize("count", [0, 1, 3, 5000])
def test_a_packed_table_is_a_dictionary(count):
    generator = np.random.default_rng(count)
    keys, values = np.arange(count, dtype=np.uint64) * 2, generator.integers(1 << 22, size=count, dtype=np.int32)
    table = PackedTable.from_parts(PackedTable.build(keys, values).to_parts())
    assert [table.find(key) for key in keys.tolist()] == values.tolist()
    assert {table.find(key) for key in range(1, 20_000, 2)} == {-1}


def test_a_packed_table_refuses_a_value_that_does_not_fit():
    with pytest.raises(ValueError, match="22 bits"):
        PackedTable.build(np.zeros(1, np.uint64), np.array([1 << 22], np.int32))


def test_counts_stay_exact():
    counts, keys = Counts(), np.random.default_rng(0).integers(900, size=2000, dtype=np.uint64)
    counts.add(keys, 1)
    counts.add(keys[:5], 10**8)
    asked = np.arange(1000, dtype=np.uint64)
    assert Counts.from_parts(counts.compacted().to_parts()).totals(asked).tolist() == counts.totals(asked).tolist()


def test_an_outlier_does_not_coarsen_the_steps():
    values = np.array([0, -99, *np.linspace(-4, 0, 5000)], np.float32)
    codes, book = quantise(values, 9)
    assert book[codes[0]] == 0 and book[codes] == pytest.approx(values, abs=0.005)


def test_a_language_model_scores_nearly_the_same():
    chance = random.Random(1)
    lines = [" ".join(chance.choices("abcdefgh", range(1, 9), k=chance.randrange(9))) for _ in range(700)]
    model = LanguageModel.from_tables(estimate(Corpus.from_lines(lines[:600]), 4))
    compact = LanguageModel.from_parts(model.compacted().to_parts())
    for words in [*map(str.split, lines[500:]), ["a", "unknown", "b"]]:
        assert score_words(compact, words) == pytest.approx(score_words(model, words), abs=0.003 * (len(words) + 1))


@pytest.mark.parametrize("density", [0.01, 0.1, 0.9])
def test_an_index_gives_back_every_link(density):
    chance, sizes = random.Random(1), [(3, 1), (2, 5), (4, 6), (5, 63), (5, 64), (5, 65), (9, 200)] * 3
    links = [[link for link in product(range(n), range(m)) if chance.random() < density] for n, m in sizes]
    links[-1] = [(0, 0), (0, 62), (1, 0), (1, 63), (2, 0), (2, 64), (3, 0), (3, 4), (4, 0), (4, 5)]
    sides = (Corpus.from_lines("a " * size for size in side) for side in zip(*sizes, strict=True))
    index = Index.build(AlignedCorpus(*sides, Alignment.from_pairs(links)), unpruned(max_span=3))
    assert list(map(index.links, range(len(links)))) == links


@pytest.mark.parametrize("max_span", [7, 40])
def test_an_index_gives_the_same_rules(max_span):
    index = Index.build(corpus_of(random_pairs(1, count=60)), unpruned(max_span=max_span))
    added, sentence = corpus_of(random_pairs(2, 5, letters="abx")), Lattice.from_words(list("abxcad"))
    both = index, Index.from_parts(index.compacted().to_parts())
    full, compact = (by_sides(each.with_pairs(added).rules_for(sentence)) for each in both)
    assert full.keys() == compact.keys()
    for sides, rule in full.items():
        for name in {*rule.features, *compact[sides].features}:
            error = max(map(len, sides)) / 64 if name.startswith("Lex") else 0
            assert compact[sides].features.get(name, 0) == pytest.approx(rule.features.get(name, 0), abs=error)


def test_a_network_scores_nearly_the_same_and_cannot_learn():
    generator = np.random.default_rng(0)
    network = Network(*(generator.standard_normal((rows, ROW_SIZE), np.float32) for rows in (9, 3, 9)))
    contexts, labels = (generator.integers(9, size=size, dtype=np.int32) for size in ((300, 3), 300))
    exact, compact = network.scores(contexts, labels), Network(*network.compacted().arrays)
    assert np.corrcoef(compact.scores(contexts, labels), exact)[0, 1] > 0.98
    with pytest.raises(ValueError, match="cannot learn"):
        compact.learn(contexts, labels[:, None])
