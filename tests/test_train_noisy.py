"""Mixed and noisy text, dictionaries, and what training says of them."""

import logging
import random

import numpy as np
import pytest
from conftest import ROOT

from hiero import HieroError, score, train
from hiero.experiment.screening import mended_spacing, untranslated
from hiero.experiment.weighting import SUITED, _otsu_threshold, mismatch, pair_weights
from hiero.text.corpus import Corpus
from hiero.text.dictionary import read_dictionary
from hiero.text.files import read_lines

FRENCH, ENGLISH = ROOT / "examples/train.fr", ROOT / "examples/train.en"
QUICK = {"tune.rounds": 2, "tune.kbest": 10}
SYLLABLES = [consonant + vowel for consonant in "kmnpst" for vowel in "aiu"]
LEXICON = {f"el{first}{second}o": first + "ki" + second for first in SYLLABLES[:8] for second in SYLLABLES}


def sentences(count, seed, spell=str):
    """Of a model-written language pair that translates word for word."""
    rng = random.Random(seed)
    sources = [rng.sample(list(LEXICON), 6) for _ in range(count)]
    return [(" ".join(words), spell(" ".join(map(LEXICON.get, words)))) for words in sources]


def old_spelling(line):
    return line.replace("ki", "qui").replace("ka", "ca")


def sides(pairs):
    return [Corpus.from_lines(side) for side in zip(*pairs, strict=True)]


@pytest.mark.parametrize("seed", range(5))
def test_otsus_cut_leaves_the_least_variance_within_the_groups(seed):
    scores = np.random.default_rng(seed).normal(size=30)
    best = min(
        np.sort(scores)[1:],
        key=lambda cut: sum(len(g) * g.var() for g in (scores[scores < cut], scores[scores >= cut])),
    )
    assert ((scores > _otsu_threshold(scores)) == (scores >= best)).all()


@pytest.mark.parametrize("shuffled", [False, True])
def test_pairs_in_the_development_texts_spelling_weigh_most(shuffled):
    pairs, dev = sentences(300, 1, old_spelling) + sentences(100, 2), sides(sentences(100, 3))
    if shuffled:
        random.Random(1).shuffle(pairs)
    weights = pair_weights(sides(pairs), dev, np.zeros(len(pairs), np.intp))
    assert ((weights >= SUITED) == ["qui" not in target for _, target in pairs]).mean() > 0.97
    assert mismatch(sides(sentences(300, 4))[1], dev[1]) < 0.05 < mismatch(sides(pairs)[1], dev[1])


@pytest.mark.parametrize("weighting", [None, "weighted", "selected"])
def test_a_larger_corpus_in_another_spelling_is_outweighed(weighting, write, tmp_path, caplog):
    corpora = {"old.tsv": sentences(600, 1, old_spelling), "new.tsv": sentences(200, 2), "dev.tsv": sentences(40, 3)}
    old, new, dev = (write(name, map("\t".join, pairs)) for name, pairs in corpora.items())
    caplog.set_level(logging.INFO, "hiero")
    settings = QUICK | ({"weighting": weighting} if weighting else {})
    translator = train([new, old], dev_source=dev, output=tmp_path / "model", metric="chrf", settings=settings)
    words = " ".join(translator.translate(source) for source, _ in sentences(10, 4)).split()
    assert np.mean(["qui" in word for word in words]) < 0.1
    assert f"for being unlike the development text: mostly pairs 1 to 600 of {old}" in caplog.text
    assert ("Chosen for the training pairs" in caplog.text) == (weighting is None)


def test_misaligned_and_untranslated_pairs_are_dropped_and_named(write, tmp_path, caplog):
    pairs = sentences(400, 1)
    pairs[9], pairs[19] = (pairs[9][0], sentences(1, 7)[0][1]), (pairs[19][0], pairs[19][0])
    caplog.set_level(logging.INFO, "hiero")
    train(corpus := write("pairs.tsv", map("\t".join, pairs)), output=tmp_path / "model", settings={"held_out": 0})
    assert "The model learned from 398 of 400 pairs." in caplog.text
    assert f"translate something else: pair 10 of {corpus}" in caplog.text
    assert f"copies the source: pair 20 of {corpus}" in caplog.text


def test_copies_stay_where_copying_is_the_task():
    pairs = [(source, source if number % 2 else target) for number, (source, target) in enumerate(sentences(20, 1))]
    assert not untranslated(*sides(pairs)).any()


def test_spacing_is_mended_only_where_the_development_text_differs():
    lines = ["juk ’ a ch 'ama , ukax - sata"] * 30
    assert mended_spacing(lines, ["uñt'ata, ukax - sata"] * 30) == (["juk'a ch'ama, ukax - sata"] * 30, ["'", ","])
    assert mended_spacing(lines, lines) == mended_spacing(lines, ["uñt'ata"] * 3) == (lines, [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "\ufeffavocat\tlawyer; avocado (fruit)\r\n\r\nours\tbear"),
        ("a.txt", "# senses\navocat\tlawyer\tavocado\nours\tbear\t12\n"),
        ("a.txt", "avocat lawyer\navocat avocado\nours bear\n"),
        ("a.csv", 'en,fr,note\n"lawyer, avocado",avocat,noun\nbear,ours,noun\n'),
    ],
)
def test_a_dictionary_as_people_save_it(name, text, tmp_path):
    (tmp_path / name).write_bytes(text.encode())
    assert read_dictionary(tmp_path / name, ("fr", "en")) == [
        ("avocat", "lawyer"),
        ("avocat", "avocado"),
        ("ours", "bear"),
    ]


@pytest.mark.parametrize("row", ["ours", "\tbear", "ours\t;", "ours\t" + "very " * 9 + "big"])
def test_a_bad_dictionary_is_refused_with_its_line(row, write):
    with pytest.raises(HieroError, match=r"words\.tsv, line 2: "):
        read_dictionary(write("words.tsv", ["avocat\tlawyer", row]))


def test_a_dictionary_fills_gaps_and_overrules_nothing(write, tmp_path):
    dictionary = write(
        "words.tsv", ["zèbre\tzebra", "chat\tpuss", "pomme de pin\tpine cone", "avocat\tlawyer; avocado"]
    )
    more = write("more.en", ["I see the avocado.", "She has the avocado."])
    translator = train(
        FRENCH, ENGLISH, dictionary=dictionary, monolingual=more, output=tmp_path / "model", settings=QUICK
    )
    for source, target in {
        "le zèbre": "zebra",
        "le chat": "cat",
        "la pomme de pin": "pine cone",
        "l'avocat": "avocado",
    }.items():
        assert translator.translate(f"Nous voyons {source}.") == f"We see the {target}."


def test_multi30k_keeps_its_bleu(shared, write, tmp_path):
    """From raw text to raw text, on a part that keeps the test short. The floor is a point under what it scores."""
    data = shared / "data/multi30k-fr-en"
    files = [write(side, list(read_lines(data / f"train.{side}.xz"))[:3000]) for side in ("fr", "en")]
    translator = train(*files, source_language="fr", target_language="en", output=tmp_path / "model")
    [bleu] = score(
        list(translator.translate_all(read_lines(data / "test.fr"))), [list(read_lines(data / "test.en"))], ["bleu"]
    )
    assert bleu.score > 41.8


def test_a_word_in_a_third_script_is_not_respelt(tmp_path):
    translator = train(FRENCH, ENGLISH, output=tmp_path / "model", settings=QUICK | {"features": ["guesses"]})
    assert translator.translate("Je vois le חתול Москва.") == "I see the חתול Москва."


@pytest.mark.parametrize(("step", "gap_targets"), [(1, 3), (-1, 15)])
def test_more_rules_with_gaps_are_kept_where_the_order_differs(step, gap_targets, write, tmp_path):
    pairs = [f"{source}\t{' '.join(target.split()[::step])}" for source, target in sentences(300, 1)]
    translator = train(
        write("pairs.tsv", pairs), output=tmp_path / "model", settings={"held_out": 0, "grammar": "index"}
    )
    assert translator.index.settings.gap_targets == gap_targets


def test_fewer_rules_are_kept_from_much_text_in_a_like_order(write, tmp_path, monkeypatch):
    monkeypatch.setattr("hiero.experiment.planning._LEAST_WORDS_FOR_FEWER_GAPS", 500)
    pairs, settings = list(sentences(300, 1)), {"held_out": 0, "grammar": "index", "search.pop_limit": 33}
    translator = train(write("pairs.tsv", map("\t".join, pairs)), output=tmp_path / "model", settings=settings)
    assert (translator.index.settings.inner_gaps, translator.decoder.settings.pop_limit) == (1, 33)
    fast, unseen = translator.with_settings(fast=True), [source for source, _ in sentences(30, 2)]
    assert (fast.decoder.grammars[0].settings.max_gaps, fast.selector.length) == (1, 1)
    assert sum(fast.translate(line) == translator.translate(line) for line in unseen) > 25
