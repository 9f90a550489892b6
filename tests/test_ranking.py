"""Rules ranked by their estimates, and the sums of features' tables, against the obvious way."""

import itertools
import random

import numpy as np
import pytest
from decoding_oracle import TARGET_WORDS, backoff_probability, random_arpa, random_rule

from hiero.features._tables import is_within, weighted_sums
from hiero.forest.scoring import Scoring
from hiero.grammar.grammar import Grammar
from hiero.grammar.rule import Rule
from hiero.lm.reader import load_lm
from hiero.search.ranking import Ranker

JOIN_GAIN = 0.5


def estimate(rule, entries):
    runs = [list(run) for is_word, run in itertools.groupby(rule.target, lambda s: isinstance(s, str)) if is_word]
    known = [tuple(word if (word,) in entries else "<unk>" for word in run) for run in runs]
    words = sum(backoff_probability(entries, run[: at + 1]) for run in known for at in range(len(run)))
    return words + JOIN_GAIN * max(len(runs) + len(rule.gaps) - 1, 0)


def estimates(ranking):
    rows = ranking.to_parts()["rules"]
    return rows[np.argsort(rows[:, 2]), 0].view(np.float32)


@pytest.mark.parametrize("seed", range(6))
def test_remembered_estimates_are_those_of_the_models(seed, tmp_path):
    rng, models, oracles = random.Random(seed), {}, []
    for name, order in zip("ABC"[: 1 + seed % 3], (3, 2, 4), strict=False):
        text, entries = random_arpa(rng, order)
        (tmp_path / name).write_text(text)
        models[name] = load_lm(tmp_path / name)
        oracles.append((rng.uniform(0.5, 2), entries))
    ranker = Ranker(Scoring({name: each[0] for name, each in zip(models, oracles, strict=True)}, models))
    # So many new words and runs that rows of the memory are shared and overwritten
    filler = [Rule("X", ("a",), (f"w{number}", rng.choice(TARGET_WORDS))) for number in range(20_000)]
    for others in [], filler, []:
        rules = [random_rule(rng, ["X"]) for _ in range(60)]
        expected = [sum(weight * estimate(rule, entries) for weight, entries in oracles) for rule in rules]
        found = estimates(ranker.rank(Grammar.from_rules([*others, *rules])))
        assert found[len(others) :] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_a_table_is_summed_and_checked_as_numpy_would(seed):
    rng = np.random.default_rng(seed)
    table, weights = rng.normal(size=(3 * seed, 6)).astype(np.float32)[:, ::2], rng.normal(size=3)
    assert weighted_sums(table, weights.tolist()) == pytest.approx(table @ weights, abs=1e-5)
    for largest in 0.5, 2, 9:
        assert is_within(table, largest) == is_within(table.astype(float), largest) == (abs(table) <= largest).all()
    assert not is_within(np.array([[0, np.nan]]), 9)
