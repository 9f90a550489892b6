import json
import random
import runpy
import threading

import pytest
from conftest import ROOT

from hiero.evaluate.metrics import score
from hiero.experiment.train import train
from hiero.text.files import read_lines
from hiero.text.prepared import Word
from hiero.translator import Translator, running_text
from hiero.translator.characters import Alphabet

QUICK = {"features.tagger": False}


def trained(folder, respelling):
    runpy.run_path(ROOT / "examples/respell.py")["write_lists"](folder, respelling)
    return train(folder / "train.old", folder / "train.new", output=folder / "m", tokenize="chars", settings=QUICK)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("reform")


@pytest.fixture(scope="module")
def reform(folder):
    return trained(folder, "reform")


def accuracy(translator, folder):
    words, wanted = (list(read_lines(folder / name)) for name in ("test.old", "test.new"))
    assert set(words).isdisjoint(read_lines(folder / "train.old"))
    return score(list(translator.translate_all(words)), [wanted], ["accuracy"])[0].score


def test_unseen_words_are_respelt(reform, folder):
    assert accuracy(reform, folder) >= 95


def test_combining_marks_stay_on_their_letters(tmp_path):
    translator = trained(tmp_path, "marks")
    assert accuracy(translator, tmp_path) >= 95
    assert translator.translate("tha q\u0307\u0323") == "\u1e6fa q\u0323\u0307"


def test_running_text_keeps_its_spaces_marks_and_capitals(reform):
    assert reform.translate("Phocka, QUIX <b>pha</b> {city} 42!") == "Foka, KWIKS <b>fa</b> {city} 42!"
    assert reform.with_glossary([("phy", None)]).translate("phy phyck") == "phy fyk"


@pytest.mark.parametrize("fast", [False, True])
def test_numbers_are_kept_where_both_sides_have_digits(write, tmp_path, fast):
    old, new = ["pha", "phy", "4", "2", "4a", "2a"] * 3, ["fa", "fy", "4.", "2.", "4.a", "2.a"] * 3
    files = write("old", old), write("new", new)
    model = train(*files, output=tmp_path / "m", tokenize="chars", settings=QUICK).with_settings(fast=fast)
    assert [model.translate(line) for line in ("42", "pha 2424", "4")] == ["42", "fa 2424", "4."]


def test_an_added_word_is_recalled_in_running_text(reform):
    assert reform.with_pairs([("phocky", "vokkie")]).translate("Phocky pha") == "Vokkie fa"


def test_a_capital_moves_on_from_a_letter_that_is_dropped():
    words = [Word("o", 1), Word("t", 2)]
    assert Alphabet(set("hot")).recased(words, "Hot", 0) == [Word("O", 1), Word("t", 2)]
    assert Alphabet(set("Hhot")).folded("HOT") == ["H", "o", "t"]


def test_phones_with_counts_and_a_word_list(hiero, write):
    rng, sounds = random.Random(1), {"a": "ɑ̃", "b": "b", "c": "t͡ʃ", "o": "o"}
    words = {"".join(rng.choices("abco", k=5)) + "e" for _ in range(300)} - {"bobobe", "cococe"}
    # Nothing but the list tells how a last `e` sounds.
    said = {word: " ".join([*map(sounds.get, word[:-1]), rng.choice("eə")]) for word in sorted(words)}
    write("pairs.tsv", [*(f"{word}\t{phones}\t1" for word, phones in said.items()), "ab\tɑ̃\t1", "ab\tɑ̃ b\t5"])
    write("list", [*said.values(), "b o b o b ə\t3", "t͡ʃ o t͡ʃ o t͡ʃ e"])
    flags = "--source", "pairs.tsv", "--word-list", "list", "--tokenize", "chars", "--set", "features.tagger=false"
    assert "PER" in hiero("train", *flags, "--output", "m").stderr
    lines = hiero("translate", "m", "--json", "--nbest", "2", stdin="Bobobe\ncococe\nab\n").stdout.splitlines()
    *new, known = ([each["translation"] for each in json.loads(line)["alternatives"]] for line in lines)
    assert [each[0] for each in new] == ["b o b o b ə", "t͡ʃ o t͡ʃ o t͡ʃ e"] and known == ["ɑ̃ b", "ɑ̃"]


def test_neighbours_decide_between_a_words_answers(write, tmp_path):
    old = ["vor dem hauſe"] * 6 + ["vor die armen"] * 4 + ["an dem tage", "die tage"]
    new = ["vor dem hause"] * 6 + ["für die armen"] * 4 + ["an dem tage", "die tage"]
    model = train(write("old", old), write("new", new), output=tmp_path / "m", tokenize="chars", settings=QUICK)
    assert list(model.translate_all(["Vor die tage", "vor dem tage", "vor"])) == ["Für die tage", "vor dem tage", "vor"]


def test_fast_spelling_needs_no_chart_and_is_as_right(reform, folder, monkeypatch):
    fast = reform.with_settings(fast=True)
    monkeypatch.setattr(type(fast.lines), "translate", None)
    assert accuracy(fast, folder) >= 95
    assert fast.translate("Phocka QUIX") == "Foka KWIKS"


def test_fast_spelling_gives_the_same_answers_every_way(reform, folder, hiero, tmp_path):
    fast, rng = reform.with_settings(fast=True), random.Random(1)
    words = [word for name in ("test.old", "train.old") for word in list(read_lines(folder / name))[:10]]
    signs = [" ", " ", " ", "  ", "-", "\t", "\xa0", "ж", "%s", "\u0301", ""]
    lines = [rng.choice([str, str.title, str.upper])(word) for word in words] + ["", " ", " pha", "pha "]
    lines += [rng.choice(words) + rng.choice(signs) + rng.choice(words).title() for _ in range(30)]
    wanted = list(map(fast.translate, lines))
    assert [each.translation for each in fast.results(lines, nbest=3)] == wanted
    assert hiero("translate", folder / "m", "--fast", stdin="\n".join(lines)).stdout.splitlines() == wanted
    fast.save(tmp_path / "copy")
    assert list(Translator.load(tmp_path / "copy").translate_all(lines)) == wanted


def test_fast_spelling_keeps_the_guarantees(reform):
    fast = reform.with_settings(fast=True)
    assert fast.translate("Phocka, QUIX <b>pha</b> {city} 42 жpha!") == "Foka, KWIKS <b>fa</b> {city} 42 жfa!"
    taught = fast.with_glossary([("phy", None)]).with_pairs([("phocky", "vokkie")])
    lines = ["phy", "phy phyck", "phocky", "Phocky pha"]
    assert list(taught.translate_all(lines)) == ["phy", "phy fyk", "vokkie", "Vokkie fa"]


@pytest.fixture(scope="module")
def word_a_line(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("running"), random.Random(1)
    phrases = [("vor dem hauſe", "vor dem hause")] * 3 + [("vor die armen", "für die armen"), ("an tage", "an tage")]
    for name, count in ("train", 200), ("dev", 60):
        pairs = (
            pair for old, new in rng.choices(phrases, k=count) for pair in zip(old.split(), new.split(), strict=True)
        )
        (folder / name).write_text("".join(f"{old}\t{new}\n" for old, new in pairs), encoding="utf-8")
    return train(folder / "train", dev_source=folder / "dev", output=folder / "m", tokenize="chars", settings=QUICK)


@pytest.mark.parametrize("fast", [False, True])
def test_lines_of_one_word_are_neighbours(word_a_line, fast):
    model = word_a_line.with_settings(fast=fast)
    lines, wanted = (
        ["vor", "die", "vor", "dem", "vor", "", "die", "vor"],
        ["für", "die", "vor", "dem", "vor", "", "die"],
    )
    found = list(model.translate_all(lines, threads=1))
    assert found[:-1] == wanted and len(found) == len(lines)
    assert list(model.translate_all(iter(lines * 50), threads=3))[: len(wanted)] == wanted
    assert [each.translation for each in model.results(iter(lines), nbest=2)] == found
    assert model.translate("vor die armen") == "für die armen"
    assert list(model.translate_all(dict.fromkeys(["vor", "die"]))) == ["vor", "die"]


def test_a_writer_who_waits_for_each_answer_gets_it(word_a_line, monkeypatch):
    monkeypatch.setattr(running_text, "_PATIENCE", 0.01)
    answered = threading.Semaphore(0)

    def lines():
        for word in "vor", "die", "vor":
            yield word
            assert answered.acquire(timeout=60)
        raise OSError("broken")

    answers = word_a_line.translate_all(lines())
    for wanted in "vor", "die", "vor":
        assert next(answers) == wanted
        answered.release()
    with pytest.raises(OSError, match="broken"):
        next(answers)


def test_the_lines_of_a_word_list_are_no_neighbours(reform):
    assert not next(each for each in reform.selector.features if each.name == "known-words").across_lines
