import math
from dataclasses import replace

import pytest
from extract_oracle import LIMITS, by_sides, corpus_of, count_rules, matches, monotone, random_pairs, unpruned

from hiero.align.links import AlignedCorpus
from hiero.decoder import Decoder
from hiero.extract._lookup import RuleCache
from hiero.extract.index import Index
from hiero.extract.offline import extract_grammar
from hiero.grammar.rule import Gap, Rule
from hiero.parallel import ordered_map
from hiero.text.lattice import Lattice

SENTENCES = ["a b c d", "d", "", "b b ? a c c d a b ? ? a d c"]


def rules_for(index, sentence, max_span=None):
    return by_sides(index.rules_for(Lattice.from_words(sentence.split()), max_span))


def without(rules, *names):
    return {
        sides: (rule.alignment, {name: value for name, value in rule.features.items() if name not in names})
        for sides, rule in rules.items()
    }


@pytest.mark.parametrize("limits", [*LIMITS, {"max_targets": 2}, {"smoothing": "good-turing"}], ids=str)
def test_unsampled_it_gives_the_offline_rules(limits):
    corpus, settings = corpus_of(random_pairs(1, count=40)), unpruned(**limits)
    index, offline = Index.build(corpus, settings), by_sides(extract_grammar(corpus, settings))
    for sentence in SENTENCES:
        sources = {source for source, _ in offline}
        usable = {source for source in sources if matches(source, sentence.split(), 7)}
        wanted = {sides: rule for sides, rule in offline.items() if sides[0] in usable}
        assert without(rules_for(index, sentence, 7), "FgivenE") == without(wanted, "FgivenE")


def test_the_inverse_probability_of_a_phrase_counts_the_target_text():
    index = Index.build(corpus_of([monotone("a b", "A B"), monotone("c b", "A B"), monotone("c", "A")]), unpruned())
    rules = rules_for(index, "a b")
    assert rules[("a",), ("A",)].features["FgivenE"] == pytest.approx(math.log10(1 / 3))
    assert rules[("a", "b"), ("A", "B")].features["FgivenE"] == pytest.approx(math.log10(1 / 2))


def test_a_lattice_has_the_rules_of_its_paths():
    index = Index.build(corpus_of(random_pairs(2, count=60)), unpruned())
    lattice = Lattice.from_plf("((('a',1),('c',2),('*EPS*',3)),(('b',1),('d',1)),(('a',1),),(('d',1),))")
    paths = ["a b a d", "a d a d", "c a d"]
    assert by_sides(index.rules_for(lattice)) == {k: v for path in paths for k, v in rules_for(index, path).items()}


def test_a_sample_is_spread_evenly_and_scaled_up():
    pairs = [monotone("a b", "A B")] * 300 + [monotone("a c", "Z C")] * 100
    rule = rules_for(Index.build(corpus_of(pairs), unpruned(sample=40)), "a")[("a",), ("A",)]
    assert 10 ** rule.features["SourceCount"] == pytest.approx(40)
    assert 10 ** rule.features["EgivenF"] == pytest.approx(0.75, abs=0.03)
    assert 10 ** rule.features.get("FgivenE", 0) == pytest.approx(1, abs=0.04)


def test_a_rare_word_is_found_beside_a_frequent_one():
    pairs = [monotone("a b c", "A B C")] * 500 + [monotone("a b z", "A B Z")]
    gap = Gap("X", 1)
    assert (("a", gap, "z"), ("A", gap, "Z")) in rules_for(Index.build(corpus_of(pairs), unpruned(sample=3)), "a c z")


def test_sampling_depends_on_neither_threads_nor_context_nor_saving(tmp_path):
    corpus = corpus_of(random_pairs(3, count=300))
    index = Index.build(corpus, unpruned(sample=5, smoothing="kneser-ney"), threads=1)
    Index.build(corpus, index.settings, threads=3).save(tmp_path)
    loaded, sentences = Index.load(tmp_path), SENTENCES * 5
    alone = [rules_for(index, sentence) for sentence in sentences]
    assert list(ordered_map(lambda sentence: rules_for(loaded, sentence), sentences, 4)) == alone
    assert rules_for(index, "b c d").items() <= alone[0].items()


@pytest.mark.parametrize("size", [50, 10**6])
def test_the_cache_changes_no_result(size, monkeypatch):
    monkeypatch.setattr("hiero.extract.index.RuleCache", lambda: RuleCache(size))
    index = Index.build(corpus_of(random_pairs(3, count=1000)), unpruned(sample=5))
    sentences = [" ".join(source) for source, _, _ in random_pairs(4)]
    uncached = [rules_for(replace(index), sentence) for sentence in sentences]
    assert list(ordered_map(lambda sentence: rules_for(index, sentence), sentences, 4)) == uncached


def test_added_pairs_count_as_if_they_had_been_trained_on():
    first, second, third = random_pairs(4), random_pairs(5, 5, letters="abx"), random_pairs(6, 5, letters="yxa")
    index = Index.build(corpus_of(first), unpruned())
    before = rules_for(index, "a x b y a")
    grown = index.with_pairs(corpus_of(second)).with_pairs(corpus_of(third))
    rules = rules_for(grown, "a x b y a")
    retrained = rules_for(Index.build(corpus_of(first + second + third), unpruned()), "a x b y a")
    estimates = "FgivenE", "LexEgivenF", "LexFgivenE", "Added"
    assert without(rules, *estimates) == without(retrained, *estimates)
    added = count_rules(second + third, unpruned())[0]
    assert all(("Added" in rule.features) == (sides in added) for sides, rule in rules.items())
    assert rules_for(index, "a x b y a") == before
    assert rules_for(Index.from_parts(grown.to_parts()), "a x b y a") == rules
    assert rules_for(index.with_pairs(AlignedCorpus.from_parts(grown.added.to_parts())), "a x b y a") == rules


def test_an_added_rule_outlives_sampling_and_pruning():
    index = Index.build(corpus_of([monotone("a", "A")] * 50), unpruned(sample=2, max_targets=1))
    assert list(rules_for(index.with_pairs(corpus_of([monotone("b a", "B Z")])), "a")) == [(("a",), ("Z",))]


def test_the_latest_correction_wins_however_it_is_aligned():
    source = "a b c d e f g h i j k l m n o p q r s t u v w"
    index = Index.build(corpus_of([monotone(source, source.upper())] * 20))
    assert Decoder([index]).translate(source).words == source.upper().split()
    for correction in source.upper().split()[::-1], ["new", "words"]:
        index = index.with_pairs(corpus_of([(source.split(), correction, {(0, 1), (22, 0)})]))
        assert Decoder([index]).translate(source).words == correction
    recalled = [rule for rule in index.rules_for(Lattice.from_words(source.split())) if "Recalled" in rule.features]
    assert [index.sentences_of(rule, 5) for rule in recalled] == [[21]] * 3


def test_sentences_of_a_rule_equal_the_oracle():
    pairs = random_pairs(7) + random_pairs(8, 5, letters="abx")
    index = Index.build(corpus_of(pairs[:25]), unpruned(sample=1)).with_pairs(corpus_of(pairs[25:]))
    for sides, occurrences in count_rules(pairs, unpruned())[0].items():
        numbers = index.sentences_of(Rule("X", *sides), 3)
        assert numbers == sorted({number for number, _ in occurrences})[:3]
        assert index.pair(numbers[0]) == pairs[numbers[0]][:2]
    gap = Gap("X", 1)
    for sides in (("?",), ("A",)), (("a",), ("?",)), ((gap,), (gap,)), (("a",) * 100, ("A",)):
        assert index.sentences_of(Rule("X", *sides), 3) == []


def test_an_empty_corpus_and_a_long_input():
    assert rules_for(Index.build(corpus_of([])), "a b") == {}
    index = Index.build(corpus_of(random_pairs(9)))
    assert rules_for(index, "a b c d " * 500) == rules_for(index, "a b c d " * 5)


def test_the_decoder_takes_the_commands_folder(hiero, tmp_path):
    files = {"f": "ne mange pas\ndort\n", "e": "not eat\nsleep\n", "a": "0-0 1-1 2-0\n0-0\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    for command in ("index", "extract"):
        hiero(command, "--source", "f", "--target", "e", "--alignment", "a", "--output", command)
        assert hiero("decode", "--grammar", command, stdin="ne dort pas\n").stdout == "not sleep\n"


def test_rules_with_gaps_have_a_smaller_sample_whose_counts_are_scaled_up():
    pairs = [monotone("a b c", "A B C")] * 300 + [monotone("a b c", "Z B C")] * 100
    rules, gap = rules_for(Index.build(corpus_of(pairs), unpruned(sample=80, gap_sample=4)), "a b c"), Gap("X", 1)
    assert 10 ** rules[("a",), ("A",)].features["EgivenF"] == pytest.approx(0.75, abs=0.02)
    for source, target in (("a", gap), ("A", gap)), (("a", gap, "c"), ("A", gap, "C")):
        features = rules[source, target].features
        assert 10 ** features["SourceCount"] == pytest.approx(80)
        assert round(10 ** features["PairCount"]) in (40, 60, 80)


@pytest.mark.parametrize("seed", range(4))
def test_a_rare_rule_with_gaps_stays_only_if_it_is_all_that_is_known_or_was_added(seed):
    trained, added = corpus_of(random_pairs(seed)), corpus_of(random_pairs(seed + 10, 3))
    every, thinned = (Index.build(trained, unpruned(gap_count=count)).with_pairs(added) for count in (1, 2))
    for sentence in SENTENCES:
        assert rules_for(thinned, sentence) == {
            sides: rule
            for sides, rule in rules_for(every, sentence).items()
            if "SingletonPair" not in rule.features
            or "Added" in rule.features
            or len(rule.gaps) <= ("SingletonSource" in rule.features)
        }


@pytest.mark.parametrize(
    ("limits", "plain", "with_gap"),
    [
        ({"gap_targets": 1}, "ABC", "A"),
        ({"least_share": 0.5}, "AB", "AB"),
        ({"gap_count": 2}, "ABC", "AB"),
        ({"max_targets": 1, "gap_targets": 2}, "A", "A"),
    ],
)
def test_rare_rivals_are_left_out(limits, plain, with_gap):
    pairs = [monotone("a b", f"{word} Z") for word in "AAAABBC"]
    rules = rules_for(Index.build(corpus_of(pairs), unpruned(**limits)), "a b")
    for source, wanted in (("a",), plain), (("a", Gap("X", 1)), with_gap):
        assert sorted(target[0] for each, target in rules if each == source) == list(wanted)
    assert 10 ** rules[("a",), ("A",)].features["EgivenF"] == pytest.approx(4 / 7)
