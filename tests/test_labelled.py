import itertools
import math
import random
from collections import Counter, defaultdict

import pytest
from decoding_oracle import derivations, random_lattice, random_rule, scored
from extract_oracle import LIMITS, by_sides, corpus_of, instances, matches, monotone, random_pairs, unpruned
from nltk import Tree

from hiero.decoder import Decoder
from hiero.errors import HieroError, InputError
from hiero.extract.offline import extract_grammar, extract_to_file
from hiero.extract.trees import Trees
from hiero.grammar.grammar import Grammar
from hiero.grammar.reader import read_grammar
from hiero.grammar.rule import Gap, Rule
from hiero.search.settings import SearchSettings
from hiero.text.corpus import Corpus


@pytest.fixture
def trees_of(tmp_path):
    def read(*lines):
        (tmp_path / "trees").write_text("".join(f"{line}\n" for line in lines))
        return Trees.read(tmp_path / "trees")

    return read


def random_tree(words, chance):
    if len(words) == 1 and chance.random() < 0.8:
        return Tree(chance.choice("nvd"), words)
    cuts = sorted(chance.sample(range(1, len(words)), min(len(words) - 1, chance.choice([0, 1, 1, 1, 2, 3]))))
    parts = [words[i:j] for i, j in itertools.pairwise([0, *cuts, len(words)])]
    return Tree(
        chance.choice("NVP"), [p[0] if len(p) == 1 > 9 * chance.random() else random_tree(p, chance) for p in parts]
    )


def label_of(tree, span):
    leaves, found = tree.treepositions("leaves"), {}
    for position in tree.treepositions("postorder"):
        if isinstance(tree[position], Tree):
            under = [i for i, leaf in enumerate(leaves) if leaf[: len(position)] == position]
            found[under[0], under[-1] + 1] = tree[position].label()
    i, j = span.start, span.stop
    pairs = list(itertools.product(found.items(), repeat=2))
    return [
        *(a for at, a in found.items() if at == (i, j)),
        *(f"{a}+{b}" for (x, a), (y, b) in pairs if (x[0], x[1], y[1]) == (i, y[0], j)),
        *(f"{a}/{b}" for (x, a), (y, b) in pairs if (x[0], x[1], y[0]) == (i, y[1], j)),
        *(f"{a}\\{b}" for (x, a), (y, b) in pairs if (x[0], x[1], y[1]) == (y[0], i, j)),
        "X",
    ][0]


def random_treebank(seed):
    pairs, chance = random_pairs(seed, count=12, letters="abc"), random.Random(seed)
    trees = [random_tree(target, chance) if target else None for _, target, _ in pairs]
    return pairs, trees, [tree.pformat(margin=10**6) if tree else "" for tree in trees]


def lexical_rules(grammar):
    """By their unlabelled sides, and then by their labels."""
    rules = defaultdict(dict)
    for rule in grammar:
        if len(rule.gaps) < len(rule.source):
            sides = (
                tuple(Gap("X", s.number) if type(s) is Gap else s for s in side) for side in (rule.source, rule.target)
            )
            rules[tuple(sides)][rule.label, *(gap.label for gap in rule.gaps)] = rule
    return rules


@pytest.mark.parametrize(("seed", "limits"), list(enumerate(LIMITS)))
def test_labels_match_the_oracle(seed, limits, trees_of):
    (pairs, trees, lines), settings = random_treebank(seed), unpruned(max_labellings=0, **limits)
    expected = defaultdict(Counter)
    for pair, tree in zip(pairs, trees, strict=True):
        labels = {}
        for sides, _, _, spans in instances(*pair, settings):
            labels |= {span: label_of(tree, span) for span in spans if span not in labels}
            expected[sides][tuple(map(labels.get, spans))] += 1
    rules = lexical_rules(extract_grammar(corpus_of(pairs), settings, trees=trees_of(*lines)))
    plain = by_sides(extract_grammar(corpus_of(pairs), settings))
    assert rules.keys() == expected.keys() == plain.keys()
    for sides, counts in expected.items():
        shares = {labels: rule.features.get("Labels", 0) for labels, rule in rules[sides].items()}
        assert shares == pytest.approx(
            {labels: math.log10(n / counts.total()) for labels, n in counts.items()}, abs=1e-5
        )
        for rule in rules[sides].values():
            assert rule.features.get("EgivenF") == plain[sides].features.get("EgivenF")


def test_file_filter_and_pruning_agree_with_the_whole_grammar(trees_of, tmp_path):
    pairs, _, lines = random_treebank(20)
    corpus, trees, settings = corpus_of(pairs), trees_of(*lines), unpruned(max_labellings=0)
    whole = extract_grammar(corpus, settings, threads=1, trees=trees)
    assert extract_to_file(corpus, tmp_path / "g", settings, threads=2, trees=trees) == len(whole)
    for written, rule in zip(read_grammar(tmp_path / "g"), whole, strict=True):
        assert (written.label, written.source, written.target) == (rule.label, rule.source, rule.target)
        assert written.features == pytest.approx(rule.features, abs=1e-4)

    filtered = extract_grammar(corpus, settings, Corpus.from_lines(["a b c a"]), trees=trees)
    assert list(filtered) == [rule for rule in whole if matches(rule.source, ["a", "b", "c", "a"])]

    pruned = lexical_rules(extract_grammar(corpus, unpruned(max_labellings=2), trees=trees))
    for sides, rules in lexical_rules(whole).items():
        kept, scores = (sorted(r.features.get("Labels", 0) for r in each.values()) for each in (pruned[sides], rules))
        assert kept == scores[-2:]


def test_treebank_spellings_become_labels_that_a_grammar_holds(trees_of, tmp_path):
    tree = "(ROOT (S (NP-SBJ-1 (-NONE- *T*)) (NP=2 (PRP He)) (, ,) (PRN (-LRB- -LRB-) (CD 1\\/2) ('' ''))))"
    pair = monotone("il , ( ½ »", 'he , ( 1/2 "')
    extract_to_file(corpus_of([pair]), tmp_path / "g", unpruned(max_gaps=0), trees=trees_of(tree))
    labels = {" ".join(rule.target): rule.label for rule in read_grammar(tmp_path / "g") if not rule.gaps}
    assert labels['he , ( 1/2 "'] == "CLAUSE"
    assert [labels[words] for words in ("he", "he ,", "( 1/2", ", ( 1/2")] == ["NP", "NP+COMMA", "-LRB-+CD", "X"]
    assert labels[', ( 1/2 "'] == "COMMA+PRN"


@pytest.mark.parametrize(
    ("tree", "cause"),
    [
        ("(S (A a) (B b)", "never close"),
        ("(S (A a) (B b)))", "outside the tree"),
        ("(A a) (B b)", "outside the tree"),
        ("a b", "outside the tree"),
        ("(S (A a))", "1 leaves but its sentence has 2"),
        ("(S (A a) (B c))", "'c' where its sentence has 'b'"),
    ],
)
def test_a_bad_tree_is_named_by_its_line(tree, cause, trees_of):
    with pytest.raises(InputError, match=f"trees, line 3: .*{cause}"):
        extract_grammar(corpus_of([monotone("x y", "a b")] * 3), trees=trees_of("(S a b)", "()", tree))


def test_trees_and_sentences_must_be_as_many(trees_of):
    corpus = corpus_of([monotone("x", "a")] * 2)
    for count in (1, 3):
        with pytest.raises(InputError, match="lines"):
            extract_grammar(corpus, trees=trees_of(*["(A a)"] * count))
    with pytest.raises(HieroError, match="every tree"):
        extract_grammar(corpus, trees=trees_of("", "(())"))
    assert len(extract_grammar(corpus, trees=trees_of("(A a)", "(A a)", ""))) == 2


def test_very_deep_trees(trees_of):
    words = 2000
    chain = "(A " * 200_000 + "a" + ")" * 200_000
    branching = "(R (W a) " * (words - 1) + "(W a)" + ")" * (words - 1)
    pairs = [monotone("x", "a"), monotone("x " * words, "a " * words)]
    grammar = extract_grammar(corpus_of(pairs), unpruned(max_gaps=0), trees=trees_of(chain, branching))
    assert {rule.label for rule in grammar} == {"X", "A", "W", "R", "W+W", "R/R", "R/W"}


def test_commands_extract_and_decode_with_hand_written_rules(hiero, tmp_path):
    files = {
        "f": "le chat noir\nun chien\noui\n",
        "e": "the black cat\na dog\nyes\n",
        "a": "0-0 1-2 2-1\n0-0 1-1\n0-0\n",
        "t": "\ufeff(NP (DT The) (JJ black) (NN cat))\r\n( (NP (DT a)\t(NN dog)) )\r\n()",
        "own": "[NN] ||| lapin ||| rabbit ||| \n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = hiero("extract", "--source", "f", "--target", "e", "--alignment", "a", "--trees", "t", "--output", "g")
    assert "empty tree: 1" in done.stderr
    done = hiero("decode", "--grammar", "g", "--grammar", "own", stdin="le chien noir\noui le lapin noir\n")
    assert done.stdout == "the black dog\noui the black rabbit\n"


@pytest.mark.parametrize("seed", range(40))
def test_parsing_under_many_labels_finds_every_derivation(seed):
    """Unused labels make the parser follow each rule's list of gaps, as it does in a labelled grammar."""
    chance = random.Random(seed)
    rules = [random_rule(chance, ["X", "Y", "Z"]) for _ in range(16)]
    unused = [Rule(f"L{n}", ("never",), ()) for n in range(40)]
    lattice, settings = random_lattice(chance), SearchSettings(max_span=chance.randint(2, 4))
    decoder = Decoder([Grammar.from_rules(unused + rules[:13]), Grammar.from_rules(rules[13:])], None, {}, settings)
    expected = Counter(text for _, text in scored(derivations(rules, lattice, settings), {}, None))
    assert Counter(" ".join(each.words) for each in decoder.kbest(lattice, 10**6)) == expected
