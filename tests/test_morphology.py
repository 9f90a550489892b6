"""Rare words: their relatives, their pieces, and what the search makes of them. The sample text is model-written."""

import itertools
import math
import random
from collections import Counter

import pytest
from rapidfuzz.distance import OSA, Indel

import hiero
from hiero.align.links import AlignedCorpus, Alignment
from hiero.decoder import Decoder
from hiero.errors import HieroError
from hiero.features import TrainingData, train_feature
from hiero.grammar.reader import parse_grammar
from hiero.morphology.neighbours import Neighbours
from hiero.morphology.senses import Senses
from hiero.morphology.transliteration import Transliterator
from hiero.selection import Selector
from hiero.text.corpus import Corpus
from hiero.text.lattice import Lattice
from hiero.text.prepared import Fixed, Prepared, Word
from hiero.text.processor import TextProcessor
from hiero.text.subwords import GOES_ON, joined, marked, whole_words

WORDS = {
    "chien": "dog",
    "écoute": "listens",
    "homme": "man",
    "marié": "groom",
    "chantent": "sing",
    "bouteille": "bottle",
    "le": "the",
}


def aligned(source, target, links=None):
    links = links or [[(at, at) for at in range(len(line.split()))] for line in source]
    return AlignedCorpus(Corpus.from_lines(source), Corpus.from_lines(target), Alignment.from_pairs(links))


def trained(name, pairs, **options):
    return train_feature(name, TrainingData(pairs, pairs.target), options)


@pytest.fixture(scope="module")
def guesses():
    return trained("guesses", aligned(list(WORDS) * 12, list(WORDS.values()) * 12))


def translate(guesses, text, **more):
    grammar = parse_grammar("".join(f"[X] ||| {word} ||| {sense} ||| EgivenF=0\n" for word, sense in WORDS.items()))
    return Decoder([grammar], features=[guesses]).translate(Lattice.from_words(text.split(), **more)).text


@pytest.mark.parametrize(
    ("word", "translation"),
    [
        ("ecoute", "listens"),
        ("chein", "dog"),
        ("hcien", "dog"),
        ("home", "man"),
        ("homne", "man"),
        ("chantait", "sing"),
        ("bouteilles", "bottle"),
        ("pomme", "pomme"),
        ("zygote", "zygote"),
        ("lé", "lé"),
        ("chien2", "chien2"),
    ],
)
def test_an_unknown_word_is_translated_as_its_relative_or_copied(guesses, word, translation):
    assert translate(guesses, f"le {word}") == f"the {translation}"


def test_in_a_hurry_only_unknown_words_are_guessed_at(guesses):
    hurried = Decoder([], features=[guesses]).hurried().scorers[0]
    assert hurried.rules_for(Lattice.from_words(["chein"]), 5)
    assert (hurried.rare, hurried.breadth) < (guesses.rare, guesses.breadth)
    assert type(guesses).from_parts(hurried.to_parts()).breadth == hurried.breadth


@pytest.mark.parametrize(
    ("word", "translation"),
    [("keinen", "keinen"), ("unmögliche", "unmögliche"), ("glücklich", "glücklich"), ("mögliche", "possible")],
)
def test_no_guess_turns_a_word_into_its_opposite(word, translation):
    source, target = ["einen", "möglich", "unglücklich"], ["a", "possible", "unhappy"]
    assert translate(trained("guesses", aligned(source * 12, target * 12)), word) == translation


def test_a_name_is_not_guessed_at(guesses):
    assert translate(guesses, "le marie") == "the groom"
    assert translate(guesses, "le marie", capitals={1}) == "the marie"
    assert translate(guesses, "chanteur le", capitals={0}) == "chanteur the"
    assert translate(guesses, "ecoute le", capitals={0}) == "listens the"


def test_a_taught_word_and_a_common_one_get_no_rules(guesses):
    assert guesses.rules_for(Lattice.from_words(["le", "chien", "chein"], taught={"chein"}), 10) is None


def test_a_word_in_pieces_is_guessed_and_copied_whole(guesses):
    assert translate(guesses, " ".join(marked(["bout", "eille", "s"]))) == "bottle"
    assert translate(guesses, " ".join(["le", *marked(["chien", "ville"])]), capitals={1}) == "the chienville"


def test_ideographs_that_sound_alike_are_no_relatives():
    feature = trained("guesses", aligned(["公式化"] * 12, ["formula"] * 12))
    assert [rule.target for rule in feature.rules_for(Lattice.from_words(["攻势化"]), 10)] == [("攻势化",)]


@pytest.mark.parametrize("options", [{"rare": -1}, {"rare": "many"}, {"likeness": 0}, {"likeness": 2}])
def test_bad_options_are_refused(options):
    with pytest.raises(HieroError, match="guesses"):
        trained("guesses", aligned(["a"], ["b"]), **options)


def test_text_without_words_gives_only_copies():
    rules = trained("guesses", aligned(["1 ."], ["1 ."])).rules_for(Lattice.from_words(["mot"]), 10)
    assert [rule.target for rule in rules] == [("mot",)]


def test_senses_are_the_linked_spans_of_whole_words():
    generator, source, target, links, expected = random.Random(1), [], [], [], Counter()
    for _ in range(15):
        words = [marked(generator.choices("ab", k=generator.randint(1, 3))) for _ in range(3)]
        translation, owners = generator.choices("xy", k=2), [n for n, word in enumerate(words) for _ in word]
        own = sorted({(generator.randrange(len(owners)), generator.randrange(2)) for _ in range(4)})
        for number, word in enumerate(words):
            if places := [j for i, j in own if owners[i] == number]:
                expected[joined(word), tuple(translation[min(places) : max(places) + 1])] += 1
        source.append(" ".join(itertools.chain(*words)))
        target.append(" ".join(translation))
        links.append(own)
    senses = Senses.learn(aligned(source, target, links))
    found = {
        (word, phrase): round(share * senses.count(word))
        for number, word in enumerate(senses.words)
        for phrase, share in senses.of(number).items()
    }
    assert found == expected


def test_near_spellings_are_those_that_a_scan_finds():
    generator = random.Random(2)
    words = sorted({"".join(generator.choices("abc", k=generator.randint(1, 5))) for _ in range(200)})
    neighbours = Neighbours.from_parts(Neighbours.of(words).to_parts())
    for word in words[::5]:
        near = [other for other in words if OSA.distance(word, other) <= 1]
        expected = [other for other in near if other[0] == word[0] or other == word[1::-1] + word[2:]]
        assert sorted(words[number] for number in neighbours.within_one_edit(word)) == expected
        assert neighbours.alike(word, 1) == [(words.index(word), pytest.approx(1))]


@pytest.mark.parametrize("seed", range(3))
def test_words_alike_are_those_of_the_highest_cosine_and_order(seed):
    rng = random.Random(seed)
    words = sorted({"".join(rng.choices("abc漢", k=rng.randint(2, 7))) for _ in range(150)})
    grams = {w: {f"^{w}$"[at : at + n] for n in (3, 4) for at in range(len(w) + 3 - n)} for w in words}
    counts, neighbours = Counter(gram for each in grams.values() for gram in each), Neighbours.of(words)

    def product(one, other):
        return sum(math.log1p(len(words) / counts[gram]) ** 2 for gram in grams[one] & grams[other])

    for word in words[::10]:
        cosines = (product(word, each) / math.sqrt(product(word, word) * product(each, each)) for each in words)
        likeness = (math.sqrt(c) * Indel.normalized_similarity(word, w) for c, w in zip(cosines, words, strict=True))
        expected = {number: value for number, value in enumerate(likeness) if value >= 0.21}
        assert dict(neighbours.alike(word, len(words), 0.21)) == pytest.approx(expected, abs=1e-5)
        near = [other for other in words if OSA.distance(word, other) <= 1 and other[0] == word[0]]
        assert set(near) <= {words[number] for number in neighbours.within_one_edit(word)}


SYLLABLES = {"ма": "ma", "ри": "ri", "ша": "scha", "ву": "wu", "но": "no"}
NAMES = {"".join(parts): "".join(map(SYLLABLES.get, parts)) for parts in itertools.product(SYLLABLES, repeat=3)}


def test_a_word_is_respelt_as_the_names_were():
    held_out, *names = reversed(NAMES.items())
    transliterator = Transliterator.learn([*names, ("собака", "hund")])
    assert transliterator.respell(held_out[0])[0] == held_out[1]
    assert transliterator.respell("шавуришано")[0] == "schawurischano"
    assert transliterator.respell("собака")[0] == ""


def test_a_name_in_another_script_is_respelt_and_not_copied():
    feature = trained("guesses", aligned(list(NAMES), list(NAMES.values())))
    assert translate(feature, "le шавуришано", capitals={1}) == "the schawurischano"


STEMS = {"kirja": "book", "talo": "house", "koira": "dog", "kissa": "cat", "laiva": "ship", "ranta": "shore"}
ENDINGS = {"ssa": "in", "lla": "on", "sta": "from", "lle": "to", "ksi": "as"}
FORMS = {stem + ending: f"{ENDINGS[ending]} the {STEMS[stem]}" for stem in STEMS for ending in ENDINGS}


@pytest.mark.parametrize("name", ["pieces", "stems"])
@pytest.mark.parametrize("lines", [list(FORMS), [], ["1 2"]])
def test_cut_words_come_back_whole(name, lines):
    processor = TextProcessor.from_parts(TextProcessor.learn(lines, name).to_parts())
    line = 'Talolla, "koirassa" <b>KISSAKSI</b> ñandú %s 3,5.'
    prepared = processor.prepare(line)
    assert processor.restore(prepared.tokens, prepared) == line
    assert list(map(joined, whole_words(prepared.tokens))) == TextProcessor.learn(lines).tokens(line)


def test_an_unseen_form_is_cut_at_its_ending():
    processor = TextProcessor.learn([form for form in FORMS if form != "talossa"], "stems")
    assert processor.tokens("talossa") == marked(["talo", "ssa"])


def test_a_piece_joins_only_a_word_that_the_search_made():
    tokenizer, ending = TextProcessor.learn(list(FORMS), "pieces").tokenizer, Word(f"{GOES_ON}ssa", None)
    words = [ending, Word("talo", None), ending, Word(",", None), ending, Fixed("Hiero", None), ending]
    written = tokenizer.write(words, Prepared([]))
    assert [each.spelling.lower() for each in written] == ["", "talossa", "", ",", "", "hiero", ""]


def test_the_check_on_whole_words_prefers_a_real_one():
    text = [" ".join(marked(["talo", "ssa"])), " ".join(marked(["koira", "lla"]))]
    feature = trained("whole-words", aligned(["a b"] * 2, text))
    rules = "".join(f"[X] ||| a ||| talo {GOES_ON}{end} ||| EgivenF={p}\n" for end, p in [("lla", 0), ("ssa", -0.1)])
    forest = Decoder([parse_grammar(rules)]).forest("a")
    assert Selector().choose(forest) == f"talo {GOES_ON}lla"
    assert Selector(features=[feature], weights=feature.weights).choose(forest) == text[0]


@pytest.fixture(scope="module", params=["source", "target"])
def cut_model(request, tmp_path_factory):
    """From Finnish in stems and endings, or into it. Training lacks `talossa`."""
    folder, generator = tmp_path_factory.mktemp("cut"), random.Random(3)
    lines = [generator.sample([form for form in FORMS if form != "talossa"], 2) for _ in range(60)]
    sides = [[" ".join(words) for words in lines], [" ".join(map(FORMS.get, words)) for words in lines]]
    for name, side in zip("st", sides[:: 1 if request.param == "source" else -1], strict=True):
        (folder / name).write_text("\n".join(side) + "\n", encoding="utf-8")
    settings = {f"text.{request.param}_tokenize": "stems", "features": "guesses", "held_out": 0}
    return request.param, hiero.train(folder / "s", folder / "t", output=folder / "m", settings=settings, threads=1)


def test_an_unseen_form_is_read_or_written_by_its_parts(cut_model):
    side, translator = cut_model
    text, expected = ("talossa", "in the house")[:: 1 if side == "source" else -1]
    assert translator.translate(text) == expected


def test_a_name_and_a_term_stay_whole_among_pieces(tmp_path):
    (tmp_path / "s").write_text("\n".join(list(FORMS)[:-1]) + "\n", encoding="utf-8")
    (tmp_path / "t").write_text("\n".join(list(FORMS.values())[:-1]) + "\n", encoding="utf-8")
    settings = {"text.source_tokenize": "stems", "held_out": 0}
    translator = hiero.train(tmp_path / "s", tmp_path / "t", output=tmp_path / "m", settings=settings, threads=1)
    result = translator.with_glossary({"koiralla": "by Rex"}).result("talossa Rantaksi koiralla")
    assert result.translation.split()[-3:] == ["Rantaksi", "by", "Rex"]
    assert result.unknown == ["Rantaksi"]
