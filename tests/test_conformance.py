"""The cases from cdec's and Joshua's test suites."""

import json

import pytest

PLAIN = "--grammar grammar --weights weights --no-pass-through"


def entries(text):
    fields = [line.split(" ||| ") for line in text.splitlines()]
    return [(int(each[0]), each[1], float(each[-1])) for each in fields]


@pytest.mark.parametrize(
    ("case", "flags"),
    [
        ("ambiguous", "--kbest 100"),
        ("lattice", "--kbest 100 --input-format plf"),
        ("unary", "--grammar grammar2 --kbest 5"),
        ("kbest", "--lm ../lm.arpa.gz --pop-limit 10000 --kbest 5000 --unique"),
        ("many-gaps", "--lm ../lm.arpa.gz --no-glue --kbest 5"),
    ],
)
def test_kbest_lists(case, flags, shared, hiero):
    folder = shared / "conformance" / case
    done = hiero("decode", *PLAIN.split(), *flags.split(), stdin=(folder / "input").read_bytes(), cwd=folder)
    found, expected = entries(done.stdout), entries((folder / "expected").read_text())
    assert [each[2] for each in found] == pytest.approx([each[2] for each in expected], abs=1e-3)
    assert sorted(found) == [(*each[:2], pytest.approx(each[2], abs=1e-3)) for each in sorted(expected)]


@pytest.mark.parametrize(
    ("flags", "count", "score"), [("", 3.79555e28, -12.7893), ("--force reference", 9899, -20.7676)]
)
def test_australia(flags, count, score, shared, hiero):
    folder = shared / "conformance/australia"
    flags += " --grammar grammar.gz --weights weights --max-span 10 --max-targets 0 --no-pass-through --forest-stats"
    statistics = json.loads(hiero("decode", *flags.split(), stdin=(folder / "input").read_bytes(), cwd=folder).stdout)
    assert statistics["derivations"] == pytest.approx(count, rel=1e-5)
    assert statistics["score"] == pytest.approx(score, abs=1e-3)


def test_filter(shared, hiero, tmp_path):
    folder = shared / "conformance/filter"
    hiero("filter", "--grammar", folder / "grammar.gz", "--text", folder / "input", "--output", "out")
    assert (tmp_path / "out").read_text() == (folder / "expected").read_text()


def test_the_frozen_model(shared, hiero):
    folder = shared / "benchmark"
    flags = "--grammar grammar.xz --lm lm.arpa.xz --weights weights --max-span 12 --pop-limit 200 --kbest 1"
    found = entries(hiero("decode", *flags.split(), stdin=(folder / "input").read_bytes(), cwd=folder).stdout)
    best = entries((folder / "best").read_text())
    assert sum(each[2] for each in found) / len(best) >= -29.08
    assert sum(a[1] == b[1] and abs(a[2] - b[2]) < 1e-3 for a, b in zip(found, best, strict=True)) >= 180
