"""Minimum Bayes risk from a forest, and the forest as JSON and as an OpenFst lattice."""

import itertools
import json
from collections import Counter

import pytest
import test_search
import test_stack

from hiero.decoder import Decoder
from hiero.errors import HieroError
from hiero.forest.export import forest_to_json, write_fst
from hiero.grammar.reader import parse_grammar

# The best translation has little in common with the three that are almost as good.
GRAMMAR = "".join(
    f"[X] ||| a ||| {target} ||| f={value}\n"
    for target, value in [("p q r s", 0), ("u v w x", -0.1), ("u v w y", -0.2), ("z v w x", -0.2)]
)


@pytest.fixture
def decode(hiero, tmp_path):
    (tmp_path / "g").write_text(GRAMMAR)
    (tmp_path / "w").write_text("f 1\nPassThrough -50\nDistortion 1\n")
    return lambda *flags, **options: hiero("decode", "--grammar", "g", "--weights", "w", *flags, **options)


def assert_same(found, expected):
    assert Counter(text for _, text in found) == Counter(text for _, text in expected)
    assert sorted(score for score, _ in found) == pytest.approx(sorted(score for score, _ in expected), abs=1e-4)


def json_derivations(forest):
    yields = []
    for edges in forest["nodes"]:
        yields.append([])
        for edge in edges:
            for tails in itertools.product(*(yields[tail] for tail in edge["tails"])):
                parts = (tails[s][1] if isinstance(s, int) else [s] for s in forest["rules"][edge["rule"]]["target"])
                yields[-1].append((edge["score"] + sum(score for score, _ in tails), [*itertools.chain(*parts)]))
    return [(score, " ".join(words)) for score, words in yields[-1]] if yields else []


def open_fst(lattice, symbols):
    fst = pytest.importorskip("pywrapfst")
    table = fst.SymbolTable.read_text(symbols)
    compiler = fst.Compiler(isymbols=table, acceptor=True, keep_isymbols=True)
    compiler.write(lattice.read_text(encoding="utf-8"))
    return fst, compiler.compile()


def fst_paths(machine, state=None):
    state = machine.start() if state is None else state
    if state < 0:
        return []
    found = [(0, "")] if float(machine.final(state)) == 0 else []
    for arc in machine.arcs(state):
        word = machine.input_symbols().find(arc.ilabel) if arc.ilabel else ""
        rests = fst_paths(machine, arc.nextstate)
        found += [(score - float(arc.weight), f"{word} {text}".strip(" ")) for score, text in rests]
    return found


def test_json_holds_every_derivation(tmp_path):
    for seed in range(20):
        cases = test_search.random_case(seed, tmp_path, 3), test_stack.random_case(seed, tmp_path, 3, "none")
        for decoder, lattice, expected in cases:
            exported = json.loads(json.dumps(forest_to_json(decoder.forest(lattice))))
            assert_same(json_derivations(exported), expected)
            assert not expected or sum(edge["posterior"] for edge in exported["nodes"][-1]) == pytest.approx(1)


@pytest.mark.parametrize("order", [None, 3])
def test_openfst_finds_the_same_paths(order, tmp_path):
    for seed in range(30):
        decoder, lattice, expected = test_stack.random_case(seed, tmp_path, order, "none")
        write_fst(decoder.forest(lattice), tmp_path / "fst", tmp_path / "symbols")
        fst, machine = open_fst(tmp_path / "fst", tmp_path / "symbols")
        assert_same(fst_paths(machine), expected)
        for score, text in fst_paths(fst.shortestpath(machine)):
            assert score == pytest.approx(expected[0][0], abs=1e-4)
            assert text in {each for other, each in expected if other > score - 1e-4}


def test_a_hierarchical_forest_is_no_lattice(tmp_path):
    forest = Decoder([parse_grammar("[X] ||| a [X,1] ||| [X,1] u ||| ")]).forest("a b")
    with pytest.raises(HieroError, match="stack search"):
        write_fst(forest, tmp_path / "fst", tmp_path / "symbols")


def test_fst_command(decode, tmp_path):
    lines = decode("--search", "stack", "--fst", "out", stdin="a <eps> b\u00a0c\n\n").stdout.split("\n")[:-1]
    assert lines == ["p q r s <eps> b\u00a0c", ""]
    for number, line in enumerate(lines):
        fst, machine = open_fst(tmp_path / f"out/{number}.txt", tmp_path / f"out/{number}.syms")
        assert [text for _, text in fst_paths(fst.shortestpath(machine))] == [line]
    assert "--search stack" in decode("--fst", "out", fails=True).stderr


def test_json_command(decode):
    lines = decode("--forest-json", "--no-pass-through", stdin="a\nb\n\n").stdout.splitlines()
    forests = [json.loads(line) for line in lines]
    assert [(forest["id"], len(json_derivations(forest))) for forest in forests] == [(0, 4), (1, 0), (2, 1)]


def test_mbr_command(decode):
    assert decode("--mbr", 4, stdin="a\n\n").stdout == "u v w x\n\n"
    assert decode("--mbr", 4, "--trees", stdin="a").stdout == "u v w x ||| (S{0-1} (X{0-1} u v w x))\n"
    assert decode("--mbr", 4, "--mbr-scale", 100, stdin="a").stdout == "p q r s\n"
    assert "only one" in decode("--mbr", 4, "--kbest", 2, fails=True).stderr
