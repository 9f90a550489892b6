"""The bracketing grammar, the span model and the ITG system."""

import itertools
import math
import random
from dataclasses import replace

import numpy as np
import pytest
from conftest import ROOT

from hiero.align.links import AlignedCorpus, Alignment
from hiero.context._learning import Learner
from hiero.context.spans import CUT, ORDER, PHRASE, join_grammars
from hiero.context.train import train_span_model
from hiero.decoder import Decoder
from hiero.grammar.reader import parse_grammar, read_grammar
from hiero.itg import itg_system
from hiero.text.corpus import Corpus
from hiero.text.lattice import Lattice

BRACKETING = ROOT / "grammars" / "bracketing.scfg"
# The columns of a model's rows.
CUT_AT, WORD_START, PHRASE_START, PHRASE_END, JOIN_START, JOIN_MIDDLE, JOIN_END, JOIN_AFTER_WORD = range(8)


def orders(grammars, words):
    return {each.text for each in Decoder(grammars).forest(list(words)).translations(5040, unique=True)}


@pytest.mark.parametrize("grammars", [[read_grammar(BRACKETING)], join_grammars()])
def test_orders_of_one_to_seven_words(grammars):
    assert [len(orders(grammars, "abcdefg"[:size])) for size in range(1, 8)] == [1, 2, 6, 22, 90, 394, 1806]
    assert set(map(" ".join, itertools.permutations("abcd"))) - orders(grammars, "abcd") == {"b d a c", "c a d b"}


def test_the_example_in_the_bracketing_grammar(hiero):
    done = hiero("decode", "--grammar", BRACKETING, "--kbest", 30, "--unique", stdin="a b c d\n")
    assert len(done.stdout.splitlines()) == 22


def aligned(pairs):
    """From source words, and the order of their translations, which are the same words in capitals."""
    source = Corpus.from_lines(" ".join(words) for words, _ in pairs)
    target = Corpus.from_lines(" ".join(words[i].upper() for i in order) for words, order in pairs)
    return AlignedCorpus(source, target, Alignment.from_pairs([(i, j) for j, i in enumerate(o)] for _, o in pairs))


@pytest.fixture(scope="module")
def corpus():
    """Of a noun, a verb, a noun and an adjective; an adjective is translated ahead of its noun."""
    rng = random.Random(1)
    pairs = []
    for _ in range(1500):
        words = [f"{kind}{rng.randrange(40)}" for kind in "nvna"]
        pairs.append((words, [0, 1, 3, 2]) if rng.random() < 0.7 else (words[:3], [0, 1, 2]))
    return aligned(pairs)


@pytest.fixture(scope="module")
def model(corpus):
    return train_span_model(corpus, block_order=True)


def probability(model, feature, rules, sentence):
    """By the one derivation that the rules and glue allow."""
    decoder = Decoder([parse_grammar(rules)], contexts=[model]).with_settings(pass_through=False)
    (only,) = decoder.forest(sentence).translations(2)
    return 10 ** only.features[feature]


def test_the_model_learns_cuts_and_phrases(model):
    def cut(left, right):
        rules = f"[X] ||| {left} ||| a ||| f=1\n[X] ||| {right} ||| b ||| f=1"
        return (probability(model, feature, rules, f"{left} {right}") for feature in (CUT, PHRASE))

    assert min(cut("n1 v2", "n3 a4")) > 0.9
    assert max(cut("n1 v2 n3", "a4")) < 0.2


def test_probabilities_are_the_rates_in_the_corpus():
    rng = random.Random(2)
    pairs = [(["a", "b"], [1, 0] if rng.random() < 0.3 else [0, 1]) for _ in range(5000)]
    decoder = Decoder(join_grammars(), contexts=[train_span_model(aligned(pairs), block_order=True)])
    found = {
        (each.text, name): 10**value
        for each in decoder.forest("a b").translations(5)
        for name, value in each.features.items()
        if name in (CUT, ORDER)
    }
    assert found == pytest.approx({("a b", CUT): 0.7, ("a b", ORDER): 0.7, ("b a", ORDER): 0.3}, abs=0.08)


def test_features_are_sums_over_the_derivation(model):
    """With all rows alike, every point has the same terms, and a derivation's features follow from its shape."""
    rng = np.random.default_rng(3)
    row, lengths = rng.normal(0, 0.1, 8).astype(np.float32), rng.normal(size=model.lengths.shape).astype(np.float32)
    terms = 18 * row
    flat = replace(model, rows=row[None], lengths=lengths)

    def log10(odds):
        return -math.log10(1 + math.exp(-odds))

    def shapes(words):
        """The text, SpanIsPhrase and BlockOrder of every derivation without glue."""
        if len(words) == 1:
            yield words, log10(terms[WORD_START]), 0
        phrase = log10(terms[PHRASE_START] + terms[PHRASE_END] + lengths[len(words), PHRASE_START])
        for cut in range(1, len(words)):
            odds = terms[JOIN_START : JOIN_END + 1].sum() + terms[JOIN_AFTER_WORD] * (cut == 1)
            odds += lengths[cut, JOIN_START] + lengths[len(words) - cut, JOIN_MIDDLE]
            for left, right in itertools.product(shapes(words[:cut]), shapes(words[cut:])):
                for text, sign in (left[0] + right[0], -1), (right[0] + left[0], 1):
                    yield text, phrase + left[1] + right[1], log10(sign * odds) + left[2] + right[2]

    derivations = Decoder(join_grammars(), contexts=[flat]).forest("a b c d").translations(1000)
    for each in derivations:
        assert each.features.get(CUT, 0) == pytest.approx(each.features.get("Glue", 0) * log10(terms[CUT_AT]), abs=1e-4)
    found = [("".join(d.words), d.features[PHRASE], d.features[ORDER]) for d in derivations if CUT not in d.features]
    for one, other in zip(
        *(sorted(x, key=lambda s: (s[0], s[1] + s[2])) for x in (found, shapes("abcd"))), strict=True
    ):
        assert one == pytest.approx(other, abs=1e-4)


@pytest.mark.parametrize("seed", range(20))
def test_the_first_step_counts_the_phrases_of_each_length(seed):
    rng = random.Random(seed)
    links = {(i, min(max(i + rng.randint(-2, 2), 0), 11)) for i in rng.choices(range(12), k=10)}

    def is_phrase(span):
        reach = [j for i, j in links if i in span]
        return bool(reach) and all(i in span for i, j in links if min(reach) <= j <= max(reach))

    text = Corpus.from_lines([" ".join("abcdefghijkl")])
    learner = Learner(AlignedCorpus(text, text, Alignment.from_pairs([links])), np.ones((12, 2), np.int32), 8, 1)
    learner.learn(np.zeros(1, np.int64))
    errors = [sum(is_phrase(range(i, i + size)) - 0.5 for i in range(13 - size)) for size in range(2, 13)]
    assert learner.lengths[2:13, PHRASE_START] / 0.002 == pytest.approx(errors, abs=0.1)


def test_training_depends_on_the_seed_alone(corpus, model):
    assert (train_span_model(corpus).rows == model.rows).all()
    assert (train_span_model(corpus, seed=2).rows != model.rows).any()


@pytest.mark.parametrize("pairs", [[], [([], [])], [(["a"], [])], [(["a"], [0])], [(["a", "b"] * 1000, range(2000))]])
def test_odd_corpora(pairs):
    decoder = Decoder(join_grammars(), contexts=[train_span_model(aligned(pairs), block_order=True)])
    assert decoder.translate("a").text == "a"


def test_the_system_reorders_without_a_language_model_and_is_stored(corpus, tmp_path):
    Decoder(**itg_system(corpus, threads=1)._asdict()).save(tmp_path)
    decoder = Decoder.load(tmp_path)
    assert decoder.translate("n1 v2 unknown a4").text == "N1 V2 A4 unknown"
    assert decoder.translate("").text == ""
    lattice = Lattice.from_plf("((('n1',1),('*EPS*',4),),(('v2',1),),(('unknown',1),),(('a4',1),),)")
    assert decoder.force(lattice, "N1 V2 A4 unknown").translations()[0].features == pytest.approx(
        decoder.translate("n1 v2 unknown a4").features
    )


def test_the_chart_grows_in_step_with_the_sentence(corpus):
    decoder = Decoder(**itg_system(corpus, threads=1)._asdict())
    short, long = (decoder.parse("n1 v2 n3 a4 " * count) for count in (50, 500))
    assert len(long.chart) < 11 * len(short.chart)
    assert len(decoder.forest(long).translations()[0].words) == 2000
