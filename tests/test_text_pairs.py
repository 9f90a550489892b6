import gzip

import numpy as np
import pytest

from hiero.errors import HieroError, InputError
from hiero.text.clean import clean, select
from hiero.text.corpus import Corpus
from hiero.text.pairs import read_pairs

PAIRS = (["Oui, merci", 'Il dit "non"'], ["Yes; thanks", 'He says "no"'])


def tmx(*units, source="fr", doctype=""):
    body = "".join(
        "<tu><note>n</note>" + "".join(f'<tuv xml:lang="{k}"><seg>{v}</seg></tuv>' for k, v in unit.items()) + "</tu>\n"
        for unit in units
    )
    return f'<?xml version="1.0"?>{doctype}<tmx version="1.4"><header srclang="{source}"/><body>{body}</body></tmx>'


UNITS = [{"en-GB": target, "FR": source} for source, target in zip(*PAIRS, strict=True)]
TSV = 'Oui, merci\tYes; thanks\nIl dit "non"\tHe says "no"\n'
CSV = '"Oui, merci",Yes; thanks\n"Il dit ""non""","He says ""no"""\n'


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, text, **options):
        (tmp_path / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
        return read_pairs(tmp_path / name, **options)

    return write_and_read


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("a.tsv", TSV, {}),
        ("a.txt", TSV.replace("\n", "\t\n\n"), {}),
        ("a.tsv", "fr\ten\n" + TSV, {}),
        ("a.tsv", 'Oui, merci\tYes; thanks\n"Il dit\n""non"""\t"He says ""no"""\n', {}),
        ("a.csv", CSV, {}),
        ("a.csv", "A title,\n,\nfr,en\n" + CSV, {}),
        ("a.CSV.gz", "Source text,Target text\n" + CSV + ",\n", {}),
        ("a.csv", 'French;English\nOui, merci;"Yes; thanks"\nIl dit "non";He says "no"\n', {}),
        ("a.csv", "sep=\t\n" + TSV, {}),
        ("a.tsv", 'en\tfr\nYes; thanks\tOui, merci\nHe says "no"\tIl dit "non"\n', {"source_language": "fr"}),
        ("a.csv", "fr,en,id\n" + CSV.replace("\n", ",7\n"), {"source_language": "fr", "target_language": "en"}),
        ("a.csv", "a,b,id\n" + CSV.replace("\n", ",7\n"), {"columns": ["A", "b"]}),
        ("a.csv", CSV.replace("\n", ",7\n"), {"columns": ["1", "2"]}),
        ("a.fr-en", TSV.replace("\t", " ||| "), {}),
        ("a.tmx", tmx(*UNITS), {}),
        ("a.tmx", tmx(*UNITS, source="en-GB"), {"target_language": "en"}),
        ("a.tmx.gz", tmx(*UNITS, doctype='<!DOCTYPE tmx SYSTEM "tmx14.dtd">'), {}),
        ("a.tmx", tmx(*({**unit, "de": "x"} for unit in UNITS)), {"target_language": "en"}),
    ],
)
def test_every_form_gives_the_same_pairs(read, name, text, options):
    assert read(name, text, **options) == PAIRS
    assert read(name, "\ufeff" + text.removesuffix("\n").replace("\n", "\r\n"), **options) == PAIRS


def test_quotation_marks_in_plain_tsv_are_text(read):
    assert read("a.tsv", '"Oui"\t"Yes"\nnon\tno\n') == (['"Oui"', "non"], ['"Yes"', "no"])
    assert read("a.tsv", 'a\t"b\nc\td"\n') == (["a", "c"], ['"b', 'd"'])


def test_empty_sides_and_odd_breaks_shift_nothing(read):
    assert read("a", "a |||\n\n||| b\u2028c\n") == (["a", "", ""], ["", "", "b\u2028c"])
    assert read("a.csv", "a\rb,\n,c\n") == (["a b", ""], ["", "c"])


def test_tmx_markup(read):
    marked = "<bpt>&lt;b&gt;</bpt>R&amp;D<ept>&lt;/b&gt;</ept>\n <hi>x</hi><ph>\\par <sub>y</sub></ph>"
    assert read("a.tmx", tmx({"fr": marked}, {"en": "z"})) == (["<b>R&D</b> x", ""], ["", "z"])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "\n", "no sentence pairs"),
        ("a.csv", "a,b;c\nd;e,f\n", "both by commas and by semicolons"),
        ("a.csv", "a,b\nc,d,e\n", "line 2: expected 2 cells"),
        ("a.csv", 'a,b\n"c,d\ne,f\n', "line 2: badly quoted"),
        ("a.tsv", "1\ta\tb\n", "--columns"),
        ("a.tsv", "a\tb\nc\n", "line 2: expected 2 cells"),
        ("a", "a ||| b\nc ||| d ||| e\n", "line 2: expected one"),
        ("a", "a ||| b\tc\n", "both tabs"),
        ("a", "a b\n", "target file"),
        ("a.tmx", "<tmx><body>", "not well-formed"),
        ("a.tmx", "<tmx/>", "no translation units"),
        ("a.tmx", tmx(*UNITS, source="*all*"), "--source-lang"),
        ("a.tmx", tmx({"fr": "a", "en": "b", "de": "c"}), "de, en, fr; choose one with --target-lang"),
        ("a.tmx", tmx({"fr": "&e;"}, doctype='<!DOCTYPE tmx [<!ENTITY e "text">]>'), "entity 'e'"),
        ("a.tmx", tmx({"fr": "&e;"}, doctype='<!DOCTYPE tmx SYSTEM "tmx14.dtd">'), "entity 'e'"),
    ],
)
def test_unclear_files_are_refused(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(name, text)


def test_cleaning_gives_one_reason_for_each_pair():
    cleaning = clean(np.array([2, 0, 101, 1, 100, 1]), np.array([3, 200, 5, 10, 100, 9]))
    assert cleaning.kept.tolist() == [0, 4, 5]
    assert [pairs.tolist() for pairs in cleaning.dropped.values()] == [[1], [2], [3]]
    with pytest.raises(HieroError, match="each has an empty side"):
        clean(np.array([0]), np.array([1]))


def test_select():
    assert list(select(Corpus.from_lines(["a b", "", "c"]), np.array([2, 1, 0]))) == [["c"], [], ["a", "b"]]


def test_clean_command(hiero, tmp_path):
    (tmp_path / "f").write_text("a\n\nb c d\ne\n")
    (tmp_path / "e").write_text("A\nB\nC\nD\n")
    outputs = ["--output-source", "f2", "--output-target", "e2", "--output-numbers", "n"]
    report = hiero("clean", "--source", "f", "--target", "e", "--max-ratio", 2, *outputs).stderr
    assert "an empty side (pair 2)" in report
    assert "2 times as long as the other (pair 3)" in report
    assert [(tmp_path / name).read_text() for name in ("f2", "e2", "n")] == ["a\ne\n", "A\nD\n", "1\n4\n"]
