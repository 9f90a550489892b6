"""Reading language models, and their scores against the kenlm package's."""

import lzma
import random
from pathlib import Path

import kenlm
import numpy as np
import pytest
from decoding_oracle import TARGET_WORDS, backoff_score, random_arpa, random_rule

from hiero.decoder import Decoder
from hiero.errors import InputError
from hiero.grammar.grammar import Grammar
from hiero.lm.reader import load_lm
from hiero.lm.scorer import score_words
from hiero.text.vocabulary import Vocabulary

DATA = Path(__file__).parent / "data"
ARPA = (DATA / "random.arpa").read_text()


def sentences(rng, count=30):
    return [rng.choices(TARGET_WORDS + "?", k=rng.randint(0, 15)) for _ in range(count)]


@pytest.mark.parametrize("seed", range(15))
def test_scores_equal_kenlms(seed, tmp_path):
    rng = random.Random(seed)
    (tmp_path / "lm.arpa").write_text(random_arpa(rng, 2 + seed % 5)[0])
    ours, theirs = load_lm(tmp_path / "lm.arpa"), kenlm.Model(str(tmp_path / "lm.arpa"))
    for words in sentences(rng):
        assert score_words(ours, words) == pytest.approx(theirs.score(" ".join(words)), abs=1e-4)


@pytest.mark.parametrize("order", [1, 3, 12, 20])
def test_any_order_and_missing_suffixes(order, tmp_path):
    rng = random.Random(order)
    text, entries = random_arpa(rng, order, "uv", drop_suffixes=True)
    (tmp_path / "lm").write_text(text)
    lm = load_lm(tmp_path / "lm")
    for words in sentences(rng) + [[w for w in gram if w in "uv"] for gram in entries]:
        assert score_words(lm, words) == pytest.approx(backoff_score(entries, words), abs=1e-4)


def test_a_real_model_equals_kenlm(shared, tmp_path):
    folder = shared / "data/multi30k-fr-en"
    (tmp_path / "lm.arpa").write_bytes(lzma.decompress((folder / "lm.arpa.xz").read_bytes()))
    ours, theirs = load_lm(tmp_path / "lm.arpa"), kenlm.Model(str(tmp_path / "lm.arpa"))
    for line in (folder / "dev.tok.en").read_text().splitlines()[:200]:
        assert score_words(ours, line.split()) == pytest.approx(theirs.score(line), abs=1e-3)


@pytest.mark.parametrize("kind", ["probing", "trie"])
def test_binaries_decode_and_pack_as_their_arpa_file(kind, tmp_path):
    rng = random.Random(0)
    grammars = [Grammar.from_rules(random_rule(rng, ["X"]) for _ in range(12))]
    Decoder(grammars, load_lm(DATA / f"random.{kind}.klm")).save(tmp_path)
    binary, arpa = Decoder.load(tmp_path), Decoder(grammars, load_lm(DATA / "random.arpa"))
    for _ in range(10):
        words = rng.choices("abc", k=4)
        forests = [decoder.with_settings(pop_limit=10**6).forest(words) for decoder in (binary, arpa)]
        assert forests[0].log_total() == pytest.approx(forests[1].log_total(), abs=1e-4)
        assert forests[0].nbest(5).scores == pytest.approx(forests[1].nbest(5).scores, abs=1e-4)


@pytest.mark.parametrize("kind", ["probing", "trie"])
def test_a_truncated_binary_is_refused(kind, tmp_path):
    whole = (DATA / f"random.{kind}.klm").read_bytes()
    for size in (40, 120, len(whole) // 2):
        (tmp_path / "lm").write_bytes(whole[:size])
        with pytest.raises(InputError, match="truncated"):
            load_lm(tmp_path / "lm")


def test_markers_in_text_are_unknown_words():
    lm = load_lm(DATA / "random.arpa")
    assert score_words(lm, ["u", "<s>", "</s>", "<unk>"]) == score_words(lm, ["u", "?", "?", "?"])


def test_a_model_of_classes_scores_words(tmp_path):
    (tmp_path / "lm").write_text(random_arpa(random.Random(0), 3, "01")[0])
    classes = load_lm(tmp_path / "lm")
    lm = classes.over_classes(Vocabulary(["cat", "runs", "dog"]), np.array([1, 0, 1], np.int32))
    assert score_words(lm, ["dog", "runs", "far", "cat"]) == score_words(classes, ["1", "0", "?", "1"])


@pytest.mark.parametrize(
    ("line", "replacement", "cause"),
    [
        (9, "oops\tu", "not a log probability"),
        (9, "nan\tu", "not a log probability"),
        (9, "-1", "too few words"),
        (9, "-1\tu v w", "one back-off weight or none"),
        (19, "-1\tu stranger", "not among the 1-grams"),
        (3, "ngram two", "expected"),
    ],
)
def test_a_bad_line_is_named(line, replacement, cause, tmp_path):
    lines = ARPA.split("\n")
    lines[line - 1] = replacement
    (tmp_path / "lm").write_text("\n".join(lines))
    with pytest.raises(InputError, match=f"line {line}: .*{cause}"):
        load_lm(tmp_path / "lm")


@pytest.mark.parametrize(("text", "cause"), [(ARPA[: ARPA.index("\\3-")], "truncated"), ("", "neither")])
def test_a_partial_file_is_refused(text, cause, tmp_path):
    (tmp_path / "lm").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_lm(tmp_path / "lm")
