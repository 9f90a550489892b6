"""The grammar format, and filtering."""

import random
import re

import pytest
from decoding_oracle import SOURCE_WORDS, random_rule

from hiero.errors import HieroError, InputError
from hiero.grammar.filter import filter_grammar
from hiero.grammar.reader import parse_grammar, read_grammar
from hiero.grammar.rule import Gap, Rule
from hiero.text.corpus import Corpus

ODD_WORDS = ["[x]", "[X,1]", "|||", "\\|||", "\\\\[1]", "\\", "<s>", "&amp;", "a\u00a0b", "a\u2028b", "[", "[]", "#"]


def test_short_forms():
    (rule,) = parse_grammar("[S] ||| [NP] de [VP] ||| [2] of [1] ||| 0.5 Name=-1e-1 2 ||| 1-1")
    np, vp = Gap("NP", 1), Gap("VP", 2)
    features = pytest.approx({"PhraseModel_0": 0.5, "Name": -0.1, "PhraseModel_2": 2})
    assert (rule.source, rule.target, rule.alignment) == ((np, "de", vp), (vp, "of", np), ((1, 1),))
    assert rule.features == features


def test_any_word_survives_writing_and_reading():
    rules = [Rule("X", (word, Gap("X", 1)), (Gap("X", 1), word), {"f": 1.5}, ((0, 1),)) for word in ODD_WORDS]
    assert list(parse_grammar("\n".join(map(str, rules)))) == rules


def test_a_file_as_people_save_it(tmp_path):
    clean = "[X] ||| a b ||| c ||| f=1 ||| 0-0 1-0\n[X] ||| a |||  ||| f=2\n[X] ||| a ||| d\n"
    messy = "\ufeff# a comment\r\n\r\n" + clean.replace(" ", " \t").replace("\n", "\t\r\n").rstrip()
    (tmp_path / "messy").write_bytes(messy.encode())
    assert list(read_grammar(tmp_path / "messy")) == list(parse_grammar(clean))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("X ||| a ||| b", "starts with a label"),
        ("[X] a ||| b", "expected"),
        ("[X] ||| a", "no target side"),
        ("[X] |||  ||| b", "source side is empty"),
        ("[X] ||| a [X,1] ||| b", "missing from the target"),
        ("[X] ||| a [X,1] ||| [X,2]", "not in the source"),
        ("[X] ||| a [X,1] ||| [Y,1]", "not in the source"),
        ("[X] ||| a [X,1] ||| [1] [1]", "twice"),
        ("[X] ||| [X,1] a [X,1] ||| [1]", "twice"),
        ("[X] ||| a ||| b ||| f=nan", "finite number"),
        ("[X] ||| a ||| b ||| f=1e99", "finite number"),
        ("[X] ||| a ||| b ||| f=", "finite number"),
        ("[X] ||| a ||| b ||| f=1 ||| 0:0", "not a link"),
        ("[X] ||| a ||| b ||| f=1 ||| 0-1", "out of range"),
    ],
)
def test_a_bad_rule_is_named(line, cause):
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        parse_grammar(f"[X] ||| a ||| b\n\n{line}\n")


def test_a_rule_object_checks_its_gaps():
    with pytest.raises(HieroError, match="once on each side"):
        Rule("X", ("a", Gap("X", 1)), ("b",))


@pytest.mark.parametrize("seed", range(20))
def test_filter_equals_regular_expressions(seed, tmp_path):
    rng = random.Random(seed)
    rules = [random_rule(rng, ["X", "Y"]) for _ in range(100)]
    text = ["".join(rng.choices(SOURCE_WORDS, k=rng.randint(0, 6))) for _ in range(2)]
    (tmp_path / "in").write_text("\n".join(map(str, rules)))
    filter_grammar(tmp_path / "in", Corpus.from_lines(map(" ".join, text)), tmp_path / "out")
    patterns = ["".join(".+" if isinstance(symbol, Gap) else symbol for symbol in rule.source) for rule in rules]
    kept = [str(rule) for rule, pattern in zip(rules, patterns, strict=True) if re.search(pattern, "\n".join(text))]
    assert (tmp_path / "out").read_text().splitlines() == kept


def test_filter_can_keep_only_the_best_targets(hiero, tmp_path):
    (tmp_path / "g").write_text("".join(f"[X] ||| {s} ||| t ||| f={n}\n" for n in (1, 3, 2) for s in "abc"))
    (tmp_path / "w").write_text("f 1")
    (tmp_path / "text").write_text("a b")
    hiero(*["filter", "--grammar", "g", "--text", "text", "--output", "out", "--max-targets", "1", "--weights", "w"])
    assert (tmp_path / "out").read_text() == "[X] ||| a ||| t ||| f=3\n[X] ||| b ||| t ||| f=3\n"
