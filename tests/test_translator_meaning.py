"""Words that must not vanish, and what a result says of a translation."""

import json
import math
import random
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from conftest import ROOT

from hiero import Corpus, Grammar, KBestFeature, Rule, Translator, train
from hiero.align.links import AlignedCorpus, Alignment
from hiero.decoder import Decoder
from hiero.evaluate.mbr import MinimumRisk
from hiero.extract.index import Index
from hiero.features.views import Rules
from hiero.selection import Selector
from hiero.text.processor import TextProcessor
from hiero.translator.confidence import DEFAULT_WEIGHTS, Confidence
from hiero.translator.counterparts import Counterparts
from hiero.translator.coverage import Coverage, Deletion, Needs, loss, unmet
from hiero.translator.fitting import examine, fit_examined
from hiero.translator.model import TrainedModel
from hiero.translator.negation import Negation

EXAMPLES = ROOT / "examples"
CAR = "Je ne vois pas la voiture rouge."
VERBS = ["run", "sit", "eat", "win", "sing", "look", "jump", "read"]


@pytest.fixture(scope="module")
def index():
    """A language that negates by a suffix, and has no word for `the`."""
    rows = []
    for noun, verb in product(["dog", "cat", "hen", "fox", "owl", "eel"], VERBS):
        rows.append((f"the {noun} {verb}", f"{noun}o {verb}a", [(1, 0), (2, 1)]))
        rows.append((f"the {noun} not {verb}", f"{noun}o {verb}mez", [(1, 0), (3, 1)]))
    source, target, links = zip(*rows, strict=True)
    return Index.build(AlignedCorpus(Corpus.from_lines(source), Corpus.from_lines(target), Alignment.from_pairs(links)))


def careless(index, rules, kbest):
    """A translator whose rules that lose a word score best."""
    grammar = Grammar.from_rules(Rule("X", tuple(f.split()), tuple(e.split()), {"F": v}) for f, e, v in rules)
    decoder, tokens = Decoder([grammar], weights={"F": 1, "PassThrough": -50}), TextProcessor("none")
    return Translator(TrainedModel(tokens, tokens, decoder, Selector(MinimumRisk(kbest)), index=index))


def test_counterparts_and_marks_of_negation_are_learned(index):
    counterparts = Counterparts.from_parts(Counterparts.learn(index).to_parts())
    assert counterparts.entry("dog") == (16, pytest.approx(0.93, abs=0.01), {"dogo": 1})
    assert counterparts.entry("the").fidelity < 0.9 and counterparts.entry("yak") == (0, 0, {})
    negation = Negation.from_parts(Negation.learn(index).to_parts())
    assert negation.is_negative("swimmez") and not negation.is_negative("runa")
    assert negation.places(["the", "dog", "not", "run"]) == [2] and not negation.places(["run", "or", "not"])
    assert not Negation(frozenset(["ne"])).places(["il", "ne", "mange", "que", "ça"])


@pytest.mark.parametrize(("plain", "negators"), [(1000, {"nicht", "keinen"}), (20, set())])
def test_less_evidence_makes_a_negator_where_negation_is_rare(plain, negators):
    rows = [("er geht", "he goes")] * plain + [("nicht hier", "not here"), ("nicht da", "not there")] * 2
    rows += [(f"nicht {word}", word) for word in VERBS[:5]] + [("keinen hut", "not one"), ("ein ei", "an egg")]
    rows += [("hier", "here"), ("da", "there")] * 2
    source, target = map(Corpus.from_lines, zip(*rows, strict=True))
    index = Index.build(AlignedCorpus(source, target, Alignment.from_pairs([[(0, 0)]] * len(rows))))
    assert Negation.learn(index).negators == negators


@pytest.mark.parametrize("kbest", [0, 10], ids=["by a second search", "from the list"])
def test_a_word_does_not_vanish(index, kbest):
    rules = [("the dog", "", 0), ("the dog", "dogo", -0.5), ("not run", "runa", 0), ("not run", "runmez", -3)]
    result = careless(index, rules, kbest).result("the dog not run", 4)
    assert (result.translation, result.dropped) == ("dogo runmez", [])
    assert careless(None, rules, kbest).translate("the dog not run") == "runa"


def test_a_word_that_no_rule_keeps_is_reported(index):
    result = careless(index, [("dog not run", "runa", 0)], 10).result("dog not run yak")
    assert (result.translation, result.dropped, result.unknown) == ("runa yak", ["not"], ["yak"])


def test_the_user_s_rule_may_give_another_word(index):
    translator = careless(index, [("dog", "dogo", 0)], 10).with_rules(
        [Rule("X", ("dog",), ("rex",), {"UserRule": 0.01})]
    )
    assert translator.translate("dog") == "rex"


@pytest.mark.parametrize("seed", range(5))
def test_the_features_agree_with_counting_word_by_word(index, seed):
    chance, negation = random.Random(seed), Negation.learn(index)
    needs = Needs(Counterparts.learn(index), lambda: negation)
    source, target = ["the", "dog", "cat", "not"], ["dogo", "cato", "runa", "runmez", "dog"]
    sides = (
        (chance.choices(source, k=chance.randint(1, 2)), chance.choices(target, k=chance.randint(0, 2)))
        for _ in range(60)
    )
    grammar = Grammar.from_rules(Rule("X", tuple(f), tuple(e), {"F": chance.random()}) for f, e in sides)
    wanted = [loss(unmet(needs.of_sentence(rule.source), rule.target), []) for rule in grammar]
    assert Deletion(needs, 1).values(Rules(grammar)).tolist() == pytest.approx(wanted)
    candidates = Decoder([grammar], weights={"F": 1}).forest(source).candidates(40)
    own = needs.of_sentence(source)
    wanted = [
        loss(unmet(own, words), links) for words, links in zip(candidates.target, candidates.alignment, strict=True)
    ]
    assert Coverage(own, 1).values(candidates).tolist() == pytest.approx(wanted)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder, settings = tmp_path_factory.mktemp("meaning"), {"held_out": 0, "grammar": "index"}
    train(EXAMPLES / "train.fr", EXAMPLES / "train.en", output=folder, settings=settings, threads=1)
    return folder


@pytest.fixture(scope="module")
def translator(model):
    return Translator.load(model)


@pytest.mark.parametrize("mbr", [0, 3, None])
@pytest.mark.parametrize("line", [CAR, f"{CAR} Je vois <b>12</b> chats %s.", f"{CAR} {CAR}", "Le chat dort.", "", "42"])
def test_alternatives_start_with_the_translation(translator, line, mbr):
    translator = translator.with_settings(mbr=mbr).with_glossary({"voiture": "van"})
    result = translator.result(line, nbest=4)
    texts, probabilities = zip(*result.alternatives, strict=True)
    assert texts[0] == result.translation == translator.translate(line)
    assert len(set(texts)) == len(texts) == (4 if len(line) > 2 else 1)
    assert 0 < sum(probabilities) <= 1 + 1e-9 and list(probabilities[1:]) == sorted(probabilities[1:], reverse=True)
    assert 0 <= result.confidence <= 1
    for text, part in product(texts, ["<b>", "12", "%s"]):
        assert text.count(part) == line.count(part) and text.count("van") == line.count("voiture")


def test_a_result_marks_its_words(translator):
    line = f"{CAR}  Je vois le Zorglub."
    result = translator.result(line)
    sure, unsure = result.sentences
    assert (result.unknown, sure.source.text, unsure.origin) == (["Zorglub"], CAR, "search")
    assert unsure.confidence < result.confidence < sure.confidence
    words = {word.span.text: word for sentence in result.sentences for word in sentence.words}
    assert all(result.translation[word.span.start : word.span.end] == text for text, word in words.items())
    assert [line[span.start : span.end] for span in words["car"].sources] == ["voiture"]
    assert words["Zorglub"].doubt == 1 and words["car"].doubt < 0.5
    others = [other.translation for other in sure.other_translations(words["see"])]
    assert others and "see" not in others


def test_k_best_features_see_no_word_of_a_term_s_translation(translator):
    seen = []

    class Spy(KBestFeature):
        name, weights = "spy", {"Spy": 0}

        def values(self, candidates):
            seen.append(candidates.pairs.source[0])
            return np.zeros(len(candidates))

    spied = Translator(replace(translator.model, selector=Selector(features=[Spy()])))
    spied.with_glossary({"voiture": "big old van"}).translate(CAR)
    assert seen == [translator.source.tokens(CAR)]


def test_confidence_is_a_logistic_regression_with_a_prior():
    chance = random.Random(1)
    evidence = [{"bias": 1, "doubt": chance.random()} for _ in range(20_000)]
    fitted = Confidence.fit(evidence, [1 / (1 + math.exp(3 * each["doubt"] - 1)) for each in evidence])
    assert fitted.weights == pytest.approx(DEFAULT_WEIGHTS | {"bias": 1, "doubt": -3}, abs=0.06)
    assert Confidence.fit([], []).weights == DEFAULT_WEIGHTS


def test_fitted_confidence_follows_the_references(translator):
    source, target = ((EXAMPLES / f"dev.{side}").read_text("utf-8").splitlines() for side in ("fr", "en"))
    evidence = translator.result(CAR).sentences[0].evidence
    examined = [examine(translator, line) for line in source]
    good, bad = (fit_examined(examined, [lines]).of(evidence) for lines in (target, source))
    assert good > 0.8 > 0.5 > bad


def test_the_command_prints_objects_and_writes_files(model, hiero, write, tmp_path):
    lines = hiero("translate", model, "--json", "--nbest", 2, stdin="Je vois le zorglub.\n\n").stdout.splitlines()
    first, empty = map(json.loads, lines)
    assert (first["unknown"], first["dropped"], empty["translation"]) == (["zorglub"], [], "")
    assert [set(each) for each in first["alternatives"]] == [{"translation", "probability"}] * 2
    for name, before, after in ("lines.txt", "", ""), ("page.html", "<p>", "</p>"):
        hiero("translate", model, "--input", write(name, [before + CAR + after]), "--output", f"out-{name}")
        assert (tmp_path / f"out-{name}").read_text() == f"{before}I do not see the red car.{after}\n"
    hiero("translate", model, "--input", "lines.txt", "--output", "lines.txt", fails=True)
    assert "--json" in hiero("translate", model, "--nbest", 2, fails=True).stderr
