import pytest

from hiero.experiment.parallel_text import ParallelText
from hiero.experiment.running_text import is_running_text, word_pairs
from hiero.experiment.spelling_choices import ways_to_cut
from hiero.text.processor import TextProcessor


def learned(lines, name):
    return TextProcessor.from_parts(TextProcessor.learn(lines * 3, name).to_parts())


@pytest.mark.parametrize(
    ("name", "line", "tokens"),
    [
        ("chars", "किला é", "कि ला ▁ é"),
        ("code-points", "किला é", "क ि ल ा ▁ é"),
        ("decomposed", "한é", "\u1112 \u1161 \u11ab e \u0301"),
        ("symbols", "t͡ʃ ɑ̃ ^^", "t͡ʃ ɑ̃ \\^^"),
    ],
)
def test_each_way_to_cut_comes_back(name, line, tokens):
    processor = learned([line], name)
    assert processor.tokens(line) == tokens.split()
    assert processor.restore(processor.prepare_corpus([line])[0]) == line


def test_an_unseen_grapheme_falls_back_to_its_parts():
    processor = learned(["하 ü o"], "chars")
    assert processor.tokens("한ǘő") == ["하", "\u11ab", "ü", "\u0301", "o", "\u030b"]
    assert processor.restore(processor.tokens("한ǘő")) == "한ǘő"


def test_a_copied_mark_stays_only_on_a_copied_letter():
    source = learned(["o"], "chars").prepare("ő")
    assert learned(["o"], "chars").restore(["o", "\u030b"], source) == "ő"
    assert learned(["ו"], "chars").restore(["ו", "\u030b"], source) == "ו"
    assert learned(["o ʁ"], "symbols").restore(["o", "\u030b", "▁", "ʁ"], source) == "o ʁ"


@pytest.mark.parametrize(
    ("lines", "ways"),
    [
        (["plain", "words"], ["chars"]),
        (["किला", "मिला"], ["code-points", "chars"]),
        (["한국", "사람"], ["chars", "decomposed"]),
        (["K AE1 T", "D AO1 G"], ["symbols"]),
        (["zhong guo", "xiang gang"], ["chars", "symbols"]),
    ],
)
def test_only_the_ways_that_differ_are_tried(lines, ways):
    assert list(ways_to_cut(lines).values()) == ways


def test_running_text_is_learned_word_by_word():
    old = ["vnd zu ſtund dazů geben", "", "один два", "совсем не то"]
    text = ParallelText(old, [["und zustund da zu geben", "", "odin dva", "net"]])
    pairs, lines = word_pairs(text)
    assert (pairs.source, lines) == (["vnd", "dazů", "geben", "один", "два"], [0, 0, 0, 2, 2])
    assert pairs.targets == [["und", "da zu", "geben", "odin", "dva"]]
    assert is_running_text(text.select([0, 2])) and not is_running_text(ParallelText(["a b c"], [["x y z"]]))
