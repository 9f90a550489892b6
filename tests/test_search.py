"""Parsing, search and the forest against brute force."""

import math
import random
from collections import Counter

import numpy as np
import pytest
from decoding_oracle import SOURCE_WORDS, backoff_score, derivations, random_arpa, random_lattice, random_rule, scored

from hiero.decoder import Decoder
from hiero.features import SpanFeature
from hiero.grammar.grammar import Grammar
from hiero.grammar.reader import parse_grammar
from hiero.lm.reader import load_lm
from hiero.search.settings import SearchSettings
from hiero.text.lattice import Lattice

FEATURES = "f g h Glue PassThrough WordPenalty SourceWordPenalty LatticeCost_0 LanguageModel LanguageModel_OOV"
EXACT = 10**6


def random_case(seed, tmp_path, order=None):
    """A decoder, an input, and all its derivations as (score, text)."""
    rng = random.Random(seed)
    labels = rng.choice([["X"], ["X", "Y"], ["S", "X", "Y"]])
    rules = [random_rule(rng, labels) for _ in range(rng.randint(4, 14))]
    lattice = random_lattice(rng) if seed % 2 else Lattice.from_words(rng.choices(SOURCE_WORDS, k=rng.randint(1, 5)))
    glue = "S" not in labels or rng.random() < 0.7
    settings = SearchSettings(rng.randint(2, 5), 0, EXACT, pass_through=rng.random() < 0.8, glue=glue)
    weights = {name: rng.uniform(-1, 1) for name in FEATURES.split()}
    lm = entries = None
    if order:
        text, entries = random_arpa(rng, order, drop_suffixes=rng.random() < 0.5)
        (tmp_path / "lm").write_text(text)
        lm = load_lm(tmp_path / "lm")
    cut = rng.randint(0, len(rules))
    grammars = [Grammar.from_rules(rules[:cut]), parse_grammar("\n".join(map(str, rules[cut:])))]
    return (
        Decoder(grammars, lm, weights, settings),
        lattice,
        scored(derivations(rules, lattice, settings), weights, entries),
    )


def assert_same(found, expected):
    assert [each.score for each in found] == pytest.approx([score for score, _ in expected], abs=1e-4)
    assert Counter(each.text for each in found) == Counter(text for _, text in expected)


@pytest.mark.parametrize("order", [None, 1, 2, 3, 5, 12])
def test_unpruned_search_finds_every_derivation(order, tmp_path):
    total = 0
    for seed in range(60):
        decoder, lattice, expected = random_case(seed, tmp_path, order)
        forest = decoder.forest(lattice)
        assert forest.count_derivations() == len(expected)
        assert_same(forest.translations(EXACT), expected)
        distinct = {text: score for score, text in reversed(expected)}
        assert_same(
            forest.translations(EXACT, unique=True), sorted(((s, t) for t, s in distinct.items()), reverse=True)
        )
        # Scores are rebuilt from the features, so this is what checks the search's own sums.
        assert [t.score for t in forest.translations(3)] == pytest.approx([s for s, _ in expected[:3]], abs=1e-4)
        if expected:
            assert forest.log_total() == pytest.approx(math.log(sum(math.exp(s) for s, _ in expected)), abs=1e-4)
        total += len(expected)
    assert total > 1000


@pytest.mark.parametrize("pop_limit", [1, 2, 10])
def test_a_pruned_search_still_gives_real_derivations(pop_limit, tmp_path):
    for seed in range(40):
        decoder, lattice, expected = random_case(seed, tmp_path, 3)
        best = decoder.with_settings(pop_limit=pop_limit).translate(lattice)
        assert (best is None) == (not expected)
        assert not best or any(text == best.text and abs(score - best.score) < 1e-4 for score, text in expected)


def test_a_pruned_search_does_not_depend_on_the_input_before(tmp_path):
    """The search sizes its tables by their last use."""
    for seed in range(20):
        decoder, lattice, _ = random_case(seed, tmp_path, 5)
        pruning, lists = decoder.with_settings(pop_limit=2), []
        for before in ([], random.Random(seed).choices(SOURCE_WORDS, k=30)):
            decoder.with_settings(pop_limit=50).forest(before)
            lists.append(pruning.forest(lattice).translations(50))
        assert lists[0] == lists[1]


def test_forced_decoding_keeps_just_the_reference(tmp_path):
    for seed in range(60):
        decoder, lattice, expected = random_case(seed, tmp_path, 3)
        decoder = decoder.with_settings(pop_limit=1)
        for text in [*sorted({text for _, text in expected})[:4], "u u u u u u u u"]:
            wanted = [each for each in expected if each[1] == text]
            assert_same(decoder.force(lattice, text).translations(EXACT), wanted)


def test_posteriors_give_the_expected_length(tmp_path):
    for seed in range(30):
        decoder, lattice, expected = random_case(seed, tmp_path, 2)
        total = sum(math.exp(0.5 * score) for score, _ in expected)
        length = sum(math.exp(0.5 * score) / total * len(text.split()) for score, text in expected)
        edges = decoder.forest(lattice).edges(scale=0.5)
        assert sum(e.posterior * (len(e.rule.target) - len(e.tails)) for e in edges) == pytest.approx(length, abs=1e-4)


def test_empty_arcs_are_skipped_at_their_cost():
    def paths(lattice, node=0):
        steps = (arc for arc in lattice.arcs if arc.start == node)
        return [[]] if node == lattice.final else [[arc, *rest] for arc in steps for rest in paths(lattice, arc.end)]

    decoder = Decoder([], weights={"LatticeCost_0": 1})
    for seed in range(60):
        lattice = random_lattice(random.Random(seed), empty_arcs=True)
        expected = [
            (sum(arc.features["LatticeCost_0"] for arc in path), " ".join(arc.word for arc in path if arc.word))
            for path in paths(lattice)
        ]
        assert_same(decoder.forest(lattice).translations(EXACT), sorted(expected, reverse=True))


def test_two_language_models_add_up(tmp_path):
    for seed in range(20):
        decoder, lattice, expected = random_case(seed, tmp_path, 3)
        text, entries = random_arpa(random.Random(seed), 4)
        (tmp_path / "second").write_text(text)
        models = {**decoder.scoring.models, "Second": load_lm(tmp_path / "second")}
        both = Decoder(decoder.grammars, models, {**decoder.weights, "Second": 0.7}, decoder.settings)
        wanted = sorted((score + 0.7 * backoff_score(entries, text.split()) for score, text in expected), reverse=True)
        assert [each.score for each in both.forest(lattice).translations(3)] == pytest.approx(wanted[:3], abs=1e-4)


def test_unary_cycles_reach_every_label_and_end():
    grammar = parse_grammar(
        """[A] ||| w ||| a
        [B] ||| [A] ||| [1] b
        [C] ||| [B] ||| [1] c
        [A] ||| [C] ||| [1] a
        [A] ||| [A] ||| [1] again
        [S] ||| [A] ||| [1]
        [S] ||| [B] ||| [1]
        [S] ||| [C] ||| [1]
        [X] ||| [S] ||| [1]"""
    )
    decoder = Decoder([grammar], weights={"WordPenalty": 1}, settings=SearchSettings(pass_through=False))
    texts = [each.text for each in decoder.kbest("w", 100, unique=True)]
    assert texts[0] == "a"
    assert {"a b", "a b c"} <= set(texts)
    assert decoder.translate("w w w").text == "a a a"


def test_max_targets_keeps_the_best_of_each_source_side():
    grammar = parse_grammar("\n".join(f"[X] ||| a ||| t{n} ||| f={n}" for n in (2, 5, 1, 4)))
    decoder = Decoder([grammar], weights={"f": 1}, settings=SearchSettings(max_targets=2, pass_through=False))
    assert [each.text for each in decoder.kbest("a", 10)] == ["t5", "t4"]
    assert [each.text for each in decoder.with_weights({"f": -1}).kbest("a", 10)] == ["t1", "t2"]


def test_context_features_count_in_search_and_in_features(tmp_path):
    class Steps(SpanFeature):
        """Charges each edge by its number, so that no two are alike."""

        name, weights = "steps", {"Steps": 0}

        def values(self, spans):
            return np.arange(len(spans)) % 7

    for seed in range(20):
        plain, lattice, expected = random_case(seed, tmp_path, 2)
        decoder = Decoder(
            plain.grammars, plain.scoring.models, {**plain.weights, "Steps": 0.3}, plain.settings, [Steps()]
        )
        forest = decoder.forest(lattice)
        found = forest.translations(EXACT)
        without = sorted((each.score - 0.3 * each.features.get("Steps", 0) for each in found), reverse=True)
        assert without == pytest.approx([score for score, _ in expected], abs=1e-4)
        assert not found or forest.log_total() == pytest.approx(np.logaddexp.reduce([t.score for t in found]), abs=1e-4)


def test_a_list_of_strings_ends_early_only_among_countless_repeats():
    rules = ["a ||| a", "a ||| a a", "a a ||| a", "[X,1] a [X,2] ||| [X,1] a [X,2]"]
    decoder = Decoder([parse_grammar("\n".join(f"[X] ||| {rule} |||" for rule in rules))])
    short, long = decoder.forest(["a"] * 6), decoder.forest(["a"] * 60)
    assert sorted(len(text.split()) for text in short.nbest(100, unique=True).texts) == list(range(3, 13))
    bounded, exact = long.nbest(100, unique=True).texts, long.nbest(100, unique=True, exact=True).texts
    assert 0 < len(bounded) < len(exact) == 91 and set(bounded) <= set(exact)


def test_the_best_words_and_links_are_those_that_a_list_starts_with(tmp_path):
    forests = (decoder.forest(lattice) for decoder, lattice, _ in (random_case(n, tmp_path, 2) for n in range(40)))
    found = [(forest.best_words(), forest.candidates(1)) for forest in forests if forest]
    assert found and all(best == (listed.target[0], listed.alignment[0]) for best, listed in found)
