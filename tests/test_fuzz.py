"""Damaged input gives a result or a HieroError, never another exception or a crash.

docs/architecture.md says how to run this for longer, on a build with bounds checks.
"""

import contextlib
import os
import random
import re
from pathlib import Path

import pytest

from hiero import Decoder, HieroError, SearchSettings, store
from hiero.align.formats import read_alignment
from hiero.align.links import AlignedCorpus
from hiero.convert.importing import import_table
from hiero.convert.tables import Form
from hiero.extract.offline import extract_grammar
from hiero.extract.trees import Trees
from hiero.grammar.filter import filter_grammar
from hiero.grammar.reader import parse_grammar, read_grammar
from hiero.lm.reader import load_lm
from hiero.text.corpus import Corpus
from hiero.text.lattice import read_lattices

ROUNDS = int(os.environ.get("HIERO_FUZZ_ROUNDS", 300))
DATA = Path(__file__).parent / "data"
GRAMMAR = """[X] ||| a ||| u ||| EgivenF=-0.5 1e-2 ||| 0-0
[X] ||| [X,1] b [Y,2] ||| [Y,2] v [X,1] ||| f=1 ||| 1-1
[Y] ||| [X] ||| [1] w
[X] ||| [Y] [Y] ||| [2] \\[x] [1] ||| 3
[X] ||| b |||  ||| EgivenF=-1
"""
ODD = [
    *b"[ ] ( ) , ||| \\ - = ' { } : 0 1 9 -1 . e 1e39 3e38 nan 99999999999 \xff \xc3\xa9 \0".split(),
    b" ",
    b"\n",
    b"\r",
]


def damaged(data, rng):
    pieces = re.findall(rb"\w+|\W", data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(len(pieces) + 1)
        pieces[at : at + rng.choice([0, 1, 1, 3])] = rng.choice(
            [[], [rng.choice(ODD)], [rng.randbytes(1)], rng.choices(pieces, k=2), [rng.choice(ODD) * 40]]
        )
    return b"".join(pieces[: rng.randrange(len(pieces) + 1)] if rng.random() < 0.1 else pieces)


def decode(decoder, sentence="a b a c"):
    return [str(each.tree) for each in decoder.kbest(sentence, 3, unique=True)]


def use_grammar(path):
    filter_grammar(path, Corpus.from_lines(["a b a c"]), path.with_name("filtered"))
    decode(Decoder([read_grammar(path)], settings=SearchSettings(max_span=4)))


def use_lm(path):
    decode(Decoder([parse_grammar(GRAMMAR)], load_lm(path)))


def use_lattices(path):
    decoder = Decoder([parse_grammar(GRAMMAR)])
    for lattice in read_lattices(path, "plf"):
        decode(decoder, lattice)


def use_alignment(path):
    path.with_name("text").write_text("a b c\nb a\n")
    list(extract_grammar(AlignedCorpus.read(path.with_name("text"), path.with_name("text"), path), threads=1))


def use_model(path):
    path.rename(path.with_name(store.FILE_NAME))
    decode(Decoder.load(path.parent))


def packed(folder):
    Decoder([parse_grammar(GRAMMAR)], load_lm(DATA / "random.arpa")).save(folder)
    return (folder / store.FILE_NAME).read_bytes()


def importer(form):
    return lambda path: (import_table(path, form, path.with_name("out")), read_grammar(path.with_name("out")))


CASES = {
    "grammar": (GRAMMAR.encode(), use_grammar),
    "arpa": ((DATA / "random.arpa").read_bytes(), use_lm),
    "kenlm": ((DATA / "random.probing.klm").read_bytes(), use_lm),
    "plf": (b"((('a',-0.5,1),('*EPS*',2),),(('b\\'',{'F':1.5,'G':2},1),),(('c',1),),)\n()\n", use_lattices),
    "links": (b"0-0 1-2 2-1\n0-1 1-0\n", use_alignment),
    "giza": (
        b"# Sentence pair (1) source length 2 target length 2 alignment score : 0.1\nu v\n"
        b"NULL ({ }) a ({ 2 }) b ({ 1 })\n",
        lambda path: read_alignment(path, "giza"),
    ),
    "naacl": (b"1 1 2 S\n2 2 1 P 0.5\n", lambda path: read_alignment(path, "naacl")),
    "trees": (b"(S (NP-SBJ (DT a) (NN b)) (VP (VBZ c)))\n( (X (, ,)) )\n()\n", Trees.read),
    "model": (packed, use_model),
    "moses": (b"a [X][X] b [X] ||| u [X][X] [X] ||| 0.5 0.25 ||| 0-0 1-1 ||| 1 1 1\n", importer(Form.MOSES_RULES)),
    "joshua": (b"[X] ||| a [X,1] ||| [X,1] u ||| 0.5 Name=2 ||| 0-1\n", importer(Form.JOSHUA)),
}


@pytest.mark.parametrize("name", CASES)
def test_damaged_input(name, tmp_path):
    sample, use = CASES[name]
    sample = sample(tmp_path) if callable(sample) else sample
    rng, accepted = random.Random(name), 0
    for data in [sample, *(damaged(sample, rng) for _ in range(ROUNDS))]:
        (tmp_path / "input").write_bytes(data)
        with contextlib.suppress(*[] if data == sample else [HieroError]):
            use(tmp_path / "input")
            accepted += 1
    assert 0 < accepted <= ROUNDS
