"""Links: their files, symmetrisation and quality."""

import random

import pytest
from nltk.translate import Alignment as NltkAlignment
from nltk.translate import alignment_error_rate
from nltk.translate.gdfa import grow_diag_final_and

from hiero.align.formats import Gold, read_alignment, read_gold
from hiero.align.links import AlignedCorpus, Alignment
from hiero.align.quality import measure
from hiero.align.settings import HEURISTICS
from hiero.align.symmetrize import symmetrize
from hiero.errors import HieroError, InputError

GIZA = """\
# Sentence pair (3) source length 2 target length 1 alignment score : 0.5
x
NULL ({ }) ({ ({ }) }) ({ 1 })
# Sentence pair (1) source length 2 target length 4 alignment score : 1e-09
ne mange pas donc
NULL ({ 4 }) not ({ 1 3 }) eat ({ 2 })
"""


@pytest.fixture
def file(tmp_path):
    def write(text, name="links"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


def random_links(rng, pairs=200, size=7):
    return [{(rng.randrange(size), rng.randrange(size)) for _ in range(rng.randrange(16))} for _ in range(pairs)]


def test_links_survive_text_parts_and_swapping(tmp_path):
    links = random_links(random.Random(1), pairs=10_100)
    Alignment.from_pairs(links).write(tmp_path / "a.gz")
    alignment = Alignment.from_parts(Alignment.read(tmp_path / "a.gz").to_parts())
    assert list(alignment) == [sorted(row) for row in links]
    assert list(alignment.swapped()) == [sorted((j, i) for i, j in row) for row in links]


def test_untidy_links_are_sorted_and_kept_once(file):
    assert list(Alignment.read(file("\ufeff10-2\t0-1 0-1 \r\n\r\n2-2"))) == [[(0, 1), (10, 2)], [], [(2, 2)]]


@pytest.mark.parametrize("link", ["1", "1-", "-1-2", "1-2-3", "a-b", "1?2", "99999999999-0"])
def test_a_malformed_link_is_named(file, link):
    with pytest.raises(InputError, match=r"links, line 2: .* is not a link"):
        Alignment.read(file(f"0-0\n0-0 {link}\n"))


@pytest.mark.parametrize(
    ("links", "error"),
    [
        ("0-0\n\n2-0\n", "links, line 3: link 2-0 is out of range"),
        ("0-1\n\n\n", "links, line 1: link 0-1 is out of range"),
        ("0-0\n0-0\n\n", "links, line 2: link 0-0 is out of range"),
        ("0-0\n\n", "f, line 3: the file has 3 lines"),
        ("0-0\n\n\n0-0\n", "links, line 4: the file has 4 lines"),
    ],
)
def test_links_must_fit_their_text(file, links, error):
    with pytest.raises(InputError, match=error):
        AlignedCorpus.read(file("a b\n\nc\u00a0d e\n", "f"), file("x\ny\nz\n", "e"), file(links))


def test_an_aligned_corpus_survives_parts(file):
    corpus = AlignedCorpus.read(file("a b\n\n", "f"), file("x\n", "e"), file("1-0\n\n\n"))
    corpus = AlignedCorpus.from_parts(corpus.to_parts())
    assert (list(corpus.source), list(corpus.target), list(corpus.alignment)) == ([["a", "b"]], [["x"]], [[(1, 0)]])


def test_giza_pairs_go_to_their_numbers(file):
    assert list(read_alignment(file(GIZA), "giza")) == [[(0, 0), (0, 2), (1, 1)], [], [(1, 0)]]


def test_naacl_and_plain_gold_links_read_alike(file):
    naacl = file("0003 1 1\n0001 2 3 P\n\n0001 1 1 S 0.9\n0001 0 2 S\n0003 2 2 0.5\n", "naacl")
    for gold in read_gold(naacl, "naacl"), read_gold(file("1?2 0-0\n\n0-0 1-1\n")):
        assert list(gold.sure) == [[(0, 0)], [], [(0, 0), (1, 1)]]
        assert list(gold.possible) == [[(0, 0), (1, 2)], [], [(0, 0), (1, 1)]]


@pytest.mark.parametrize(
    ("form", "text", "line"),
    [
        ("giza", GIZA.replace("({ 2 })", "({ 5 })"), 6),
        ("giza", GIZA.replace("({ 2 })", "({ 2"), 6),
        ("giza", GIZA[: GIZA.index("ne mange")], 6),
        ("giza", "0-0\n", 1),
        ("naacl", "1 1 1\n1 1 1 Q\n", 2),
        ("naacl", "0 1 1\n", 1),
        ("naacl", "999999999 1 1\n", 1),
        ("links", "0-0\n1!2\n", 2),
        ("links", "0-0\r1-1\r", 1),
    ],
)
def test_faults_in_other_formats_name_their_line(file, form, text, line):
    with pytest.raises(InputError, match=f"links, line {line}: "):
        read_gold(file(text), form)


def slow_symmetrize(forward, backward, heuristic):
    if heuristic in ("intersection", "union"):
        return getattr(forward, heuristic)(backward)
    links, size = forward & backward, -1

    def free(i, j):
        return [all(i != a for a, _ in links), all(j != b for _, b in links)]

    while size < len(links):
        size = len(links)
        for i, j in sorted(forward | backward):
            distances = [(i - a) ** 2 + (j - b) ** 2 for a, b in links]
            if any(free(i, j)) and (1 in distances or ("diag" in heuristic and 2 in distances)):
                links.add((i, j))
    if "final" in heuristic:
        for link in sorted(forward) + sorted(backward):
            if (all if heuristic.endswith("and") else any)(free(*link)):
                links.add(link)
    return links


@pytest.mark.parametrize("heuristic", HEURISTICS)
def test_symmetrisation_equals_the_slow_way(heuristic):
    rng = random.Random(2)
    forward, backward = random_links(rng), random_links(rng)
    found = symmetrize(Alignment.from_pairs(forward), Alignment.from_pairs(backward), heuristic)
    assert list(found) == [sorted(slow_symmetrize(*pair, heuristic)) for pair in zip(forward, backward, strict=True)]


def test_symmetrisation_agrees_with_nltk():
    """nltk never finds a word to be aligned already, so it is a fair oracle only where no link is refused for that."""
    forward = [(0, 0), (1, 1), (1, 2), (3, 3), (6, 6)]
    backward = [(0, 0), (1, 1), (2, 3), (3, 3), (4, 3), (5, 7)]
    texts = [" ".join(f"{i}-{j}" for i, j in links) for links in (forward, backward)]
    found = symmetrize(Alignment.from_pairs([forward]), Alignment.from_pairs([backward]))
    assert found[0] == grow_diag_final_and(8, 8, *texts)


def test_quality_agrees_with_nltk():
    rng = random.Random(3)
    found, sure, maybe = (random_links(rng) for _ in range(3))
    possible = [one | other for one, other in zip(sure, maybe, strict=True)]
    gold = Gold(Alignment.from_pairs(sure), Alignment.from_pairs(possible))
    quality = measure(Alignment.from_pairs([*found, [(0, 0)]]), gold)
    a, s, p = (
        NltkAlignment((7 * n + i, j) for n, row in enumerate(rows) for i, j in row) for rows in (found, sure, possible)
    )
    assert quality.aer == pytest.approx(alignment_error_rate(s, a, p))
    assert quality.f_measure(0.3) == pytest.approx(1 / (0.3 * len(a) / len(a & p) + 0.7 * len(s) / len(a & s)))
    with pytest.raises(HieroError, match="only 1"):
        measure(Alignment.from_pairs([[]]), gold)


def test_the_aer_command(hiero, file):
    gold = file("1 1 1 S\n1 3 2 P\n1 2 2 S\n")
    done = hiero("aer", "--gold", gold, "--gold-format", "naacl", "--swap-gold", stdin="0-0 1-2 5-5\n")
    assert done.stdout == "AER 40.00  precision 66.67  recall 50.00  F(0.5) 57.14\n"


def test_the_symmetrize_command_turns_the_backward_giza_run_around(hiero, file):
    header = "# Sentence pair (1) source length {} target length {} alignment score : 1\n"
    forward = file(header.format(2, 3) + "x y z\nNULL ({ }) a ({ 2 3 }) b ({ 1 })\n", "forward")
    backward = file(header.format(3, 2) + "a b\nNULL ({ }) x ({ 2 }) y ({ }) z ({ 1 })\n", "backward")
    done = hiero("symmetrize", forward, backward, "--format", "giza", "--heuristic", "intersection")
    assert done.stdout == "0-2 1-0\n"
