import random
import sys

import numpy as np
import pytest

from hiero import store
from hiero.errors import HieroError
from hiero.parallel import ordered_map
from hiero.text.files import read_lines, split_tokens
from hiero.text.prepared import Word, offsets
from hiero.text.processor import TextProcessor
from hiero.text.words.odds import Odds

# All sample text here is model-written.
MODES = "words", "none", "chars"
ENGLISH = [
    "The man's dog doesn't bark.",
    'She said, "the house is new."',
    "We saw the White House in New York.",
    "A white dog is in the house (the new one).",
    "The house is white. The dog is new!",
    "They pay the bill for a hot dog, and Mary doesn't.",
] * 3
FRENCH = ["L’homme voit le chien !", "Il dit : « c’est la maison ».", "Le chien de l’homme est à Paris."] * 3
GERMAN = ["Das Haus hat eine Tür.", "Der Hund sieht den Markt.", "Die Arbeit ist im Garten.", "Das ist Wasser."] * 3
AWKWARD = [
    *["[x]", "[X,1]", "|||", "<s>", "</s>", "<unk>", "&amp;", "R&D", "\\", "a\u00a0b", "a\u2028b", "▁", "\\▁", "C++"],
    *["{name}", "%s", "%1$d", '<a href="x y">', "</a>", "https://Example.org/A?b=C", "Jo.Doe+x@Example.org", "-3.5"],
    *["İstanbul", "ΟΔΟΣ", "हिन्दी", "👩‍👩‍👧", "日本語", "10:30", "U.S.", "O'Brien", "iPhone", "Zork's", "“q”", "\x00"],
]


@pytest.fixture(scope="module")
def english():
    return TextProcessor.learn(ENGLISH)


@pytest.fixture(scope="module")
def french():
    return TextProcessor.learn(FRENCH, split_compounds=True)


def awkward_lines(count):
    rng = random.Random(0)
    return [" ".join(rng.choices(AWKWARD, k=rng.randrange(6))) for _ in range(count)]


@pytest.mark.parametrize(
    ("line", "tokens"),
    [
        ("L’homme qu'il voit aujourd'hui", "l' homme qu' il voit aujourd'hui"),
        ("Dell's dogs' toys don't, I'd say.", "dell 's dogs ' toys don 't , i 'd say ."),
        ("A T-shirt (-3.5%), 1,000.50 at 10:30...", "a t-shirt ( -3.5 % ) , 1,000.50 at 10:30 ..."),
        ("See www.A.org/B_(c), or Jo@A.org.", "see www.A.org/B_(c) , or Jo@A.org ."),
        ("{Name}:%1$d%s {{ n }} 50%de", "{Name}:%1$d%s {{␣n␣}} 50 % de"),
        ('<a href="x y">Go</a><br /> a <b and c> d', '<a␣href="x␣y"> go </a> <br␣/> a < b and c > d'),
        ("R&D &amp; ||| \\ Oui\u00a0! 10\u00a0000", "r&d &amp; ||| \\ oui ! 10 000"),
        ("Cafe\u0301 co\xadop \u200b हिन्दी", "café coop हिन्दी"),
    ],
)
def test_tokens(english, line, tokens):
    assert english.prepare(line).tokens == tokens.split(" ")


def test_case_and_spacing_are_learned(english, french):
    for processor, lines in ((english, ENGLISH), (french, FRENCH)):
        assert [processor.restore(processor.tokens(line)) for line in lines] == lines
    assert english.restore(split_tokens('" mary \'s white dog is in new york . " the white house')) == (
        '"Mary\'s white dog is in New York." The White House'
    )


def test_a_mark_seen_only_before_a_quote_is_still_followed_by_a_space():
    processor = TextProcessor.learn(['We said "yes?"'] * 9)
    assert processor.restore(split_tokens('yes ? we said " yes " .')) == 'Yes? We said "yes".'


@pytest.mark.parametrize("style", [str.lower, str.upper])
def test_a_style_without_mixed_case_is_kept(french, style):
    target = TextProcessor.learn([style(line) for line in ENGLISH])
    assert target.restore(["the", "dog", ".", "mary"], french.prepare("Le chien.")) == style("The dog. Mary")


@pytest.mark.parametrize(
    ("source", "tokens", "expected"),
    [
        ("Le chien de McZork !", "mczork 's dog !", "McZork's dog!"),
        ("Le chien voit iZork.", "izork saw the dog .", "iZork saw the dog."),
        ("Le chien de Bill.", "the dog saw bill .", "The dog saw Bill."),
        ("Le ZORK voit Zork", "the zork saw zork", "The ZORK saw Zork"),
        ("LE CHIEN", "the dog", "THE DOG"),
        ("le chien", "the dog", "the dog"),
        ("Le chien: C++ à 5€", "the C++ dog is 5 €", "The C++ dog is 5€"),
        (
            '<a b="c d">Le chien</a> de {Name}.',
            '<a␣b="c␣d"> the dog </a> is {Name} .',
            '<a b="c d">The dog</a> is {Name}.',
        ),
        ("L’<b>homme</b>.", "the <b> man </b> is new .", "The <b>man</b> is new."),
        ("Le Chien-Homme", "the chien homme", "The Chien-Homme"),
    ],
)
def test_the_source_guides_restoring(english, french, source, tokens, expected):
    assert english.restore(split_tokens(tokens), french.prepare(source)) == expected


def test_placeholders_are_marked(english):
    assert english.prepare("Hi <b>{name}</b>, 5 < %d").placeholders == [1, 2, 3, 7]


@pytest.mark.parametrize("mode", MODES)
def test_untranslated_text_comes_back(mode):
    processor = TextProcessor.learn(ENGLISH, mode)
    for text in AWKWARD:
        prepared = processor.prepare(line := f"The {text} dog")
        assert processor.restore(prepared.tokens, prepared) == line
    assert processor.restore([], processor.prepare(" \t")) == " \t"


@pytest.mark.parametrize("mode", MODES)
def test_bulk_threads_and_storage_agree(mode, tmp_path):
    lines = [*ENGLISH, *awkward_lines(300), "\u200b", "word " * 2000]
    processor = TextProcessor.learn(lines, mode, "de", split_compounds=True)
    store.save(tmp_path, "text", processor.to_parts())
    loaded = TextProcessor.from_parts(store.load(tmp_path, "text")[1])
    prepared = list(ordered_map(loaded.prepare, lines, 4))
    assert prepared == [processor.prepare(line) for line in lines]
    corpus = [tokens[1:-1] if mode == "chars" else tokens for tokens in processor.prepare_corpus(lines)]
    seen = [[piece.stand_in or piece.token for piece in sentence.pieces] for sentence in prepared]
    assert corpus == (list(map(split_tokens, lines)) if mode == "none" else seen)
    assert [loaded.restore(s.tokens) for s in prepared] == [processor.restore(s.tokens) for s in prepared]


FRAGMENTS = [
    *"aLdsIİıßé\u0301 1２<>/{}%$'\"’“”«».,-@:=&;\\()[]*_`~+|#^\t\n\r\xa0\u200b\u2028\ufdd0\ufdd1␣▁",
    *["  ", "the", "House", "Dog-House", "<b>", "</b>", "%s", "{n}", "**", "](x)", "&amp;", "\\n", "www.a.b", "12 000"],
    *["北京", "。", "ฉัน", "हिन्दी", "שָׁלוֹם", "ΟΔΟΣ", "👩‍👧", "한글", "^^", "$$"],
]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"language": "tr"},
        {"split_compounds": True},
        {"letters": "+'", "keep": [r"\d \w"]},
        {"tokenizer": "none"},
        {"tokenizer": "compounds"},
    ],
    ids=str,
)
def test_any_line_is_the_sum_of_its_tokens_and_comes_back_exactly(settings):
    rng = random.Random(1)
    lines = ["".join(rng.choices(FRAGMENTS, k=rng.randrange(12))) for _ in range(1500)]
    processor = TextProcessor.learn([*ENGLISH, *lines[:300]], **settings)
    for line in lines:
        sentence = processor.prepare(line)
        assert all(split_tokens(token) == [token] for token in sentence.tokens), line
        spans = offsets(sentence.pieces)
        assert [line[start:end] for start, end in spans] == [piece.spelling for piece in sentence.pieces]
        assert processor.restore(sentence.tokens, sentence) == line


CARRIED = r"""%zu %.*s %1$-5.2f %(n)d %<PRIu64> %L1 %1!s! %NAME% %s:%d {0[a]} ${a:-b} {{a|b}} {$a} [X27X] $house
    :house @house #house --the-dog=house -b -dog /the/dog ~/dog ./dog C:\the\dog dog.txt .dog *.dog the_dog THE_DOG
    dog() dog(1) dog::house dog[0] C++ Ca2+ Ctrl+C km/h °C :-) ;) <3 :dog: 😆 `dog` <dog> a@dog.example dog.org/a?b=1"""


@pytest.mark.parametrize(
    "text", [*CARRIED.split(), "{ -dog }", "{% if dog %}", "`the dog`", "$(the dog)", "<%= dog %>"]
)
def test_what_is_no_word_is_carried_whole(english, text):
    for line in f"the {text} dog", f'the dog ("{text}").' if text[0] not in ":;<" else f"dog {text}":
        assert [piece.spelling for piece in english.prepare(line).pieces if piece.stand_in] == [text]


@pytest.mark.parametrize(
    "text",
    ["dog/house", "dog(s)", "dog,house", "dog.The", "U.S.", "z.B.", "dog:house", "Lehrer*innen", "$5", "50%", "1/2"],
)
def test_prose_is_not(english, text):
    assert not any(piece.stand_in for piece in english.prepare(f"the {text} dog").pieces)


def test_letters_are_learned_or_declared():
    lines = ["k+ye m+ka 'ana.", "ne'uti p+ta, ta'iwa+."] * 2
    assert TextProcessor.learn(lines).tokens("M+tiwa +kit+a 'a, 1+1.") == ["m+tiwa", "+kit+a", "'a", ",", "1+1", "."]
    assert TextProcessor.learn(FRENCH).tokens("l'homme +a") == ["l'", "homme", "+a"]
    declared = TextProcessor.learn(ENGLISH, letters="+:")
    assert declared.restore(declared.tokens("+Ka: a+"), None) == "+Ka: a+" and declared.tokens("Ka:") == ["ka:"]


def test_the_user_s_patterns():
    processor = TextProcessor.from_parts(TextProcessor.learn(ENGLISH, keep=[r"Hot Dog \d+"]).to_parts())
    assert processor.tokens("A Hot Dog 7.") == ["a", "Hot␣Dog␣7", "."]
    with pytest.raises(HieroError, match="not a regular expression"):
        TextProcessor.learn(ENGLISH, keep=["("])


def test_a_dotless_i_is_known_by_the_language_or_the_text():
    for processor in TextProcessor.learn([], language="az"), TextProcessor.learn(["ışık açık"]):
        assert processor.tokens("IŞIK İçin") == ["ışık", "için"]
    assert TextProcessor.learn(ENGLISH).tokens("IT İzmir") == ["it", "izmir"]


@pytest.mark.parametrize("lines", [[], [""], ["."], ["<b>"], ["a"]])
def test_next_to_no_training_text(lines):
    processor = TextProcessor.learn(lines, split_compounds=True)
    assert processor.restore(processor.tokens('x "y", (z).')) == 'x "y", (z).'


def test_other_modes():
    assert TextProcessor.learn([], "none").tokens("A\u00a0b,\te\u0301") == ["A\u00a0b,", "e\u0301"]
    assert TextProcessor.learn([], "chars").tokens(" Aq\u0301 हि%s") == ["A", "q\u0301", "▁", "हि", "%s"]
    with pytest.raises(HieroError, match="not one of words, "):
        TextProcessor.learn([], "letters")


def test_compounds_split_into_known_parts_only():
    lines = [*GERMAN, *["Der Hausgarten."] * 9]
    german = TextProcessor.learn(lines, language="de-AT", split_compounds=True)
    assert german.tokens("Arbeitsmarkt Wasser-Hund Gartenzwerg Hausgarten") == (
        ["arbeit", "markt", "wasser", "hund", "gartenzwerg", "hausgarten"]
    )
    assert TextProcessor.learn(lines, language="fr", split_compounds=True).tokens("Arbeitsmarkt") == ["arbeitsmarkt"]
    assert TextProcessor.learn(lines, language="de").tokens("Arbeitsmarkt") == ["arbeitsmarkt"]


def test_a_target_s_compounds_are_cut_and_new_ones_made():
    german = TextProcessor.from_parts(TextProcessor.learn([*GERMAN, "Ein Arbeitsmarkt."], "compounds").to_parts())
    assert german.tokens("Der Arbeitsmarkt, SSH-Hund") == ["der", "arbeit", "ˍs", "markt", ",", "ssh", "-", "hund"]
    assert german.restore(split_tokens("ˍ das ist wasser ˍ garten ˍs hund ˍ .")) == "Das ist Wassergartenshund."


def test_text_without_spaces():
    lines = ["我们今天去北京看朋友。", "他们在北京用iPhone学习中文。"]
    processor = TextProcessor.learn(lines)
    assert processor.tokens("去北京iPhone。") == ["去", "北", "京", "iphone", "。"]
    assert [processor.restore(processor.tokens(line)) for line in lines] == lines
    assert TextProcessor.learn(["私 は 学生 です 。"], language="ja").tokens("学生 です") == ["学生", "です"]


SEGMENTED = [("zh", "rjieba", "chinese", "我们 今天 去 北京 。"), ("ja", "fugashi", "japanese", "私 は 学生 です 。")]


@pytest.mark.parametrize(("language", "package", "extra", "words"), SEGMENTED)
def test_segmenters(monkeypatch, language, package, extra, words):
    line = words.replace(" ", "")
    with monkeypatch.context() as patch, pytest.raises(HieroError, match=rf"hiero-mt\[{extra}\]"):
        patch.setitem(sys.modules, package, None)
        TextProcessor.learn([line], language=language)
    pytest.importorskip(package)
    processor = TextProcessor.learn([line], language=language)
    assert processor.tokens(line) == words.split()
    assert processor.restore(words.split()) == line


@pytest.mark.parametrize(("pair", "language"), [("fr-en", "en"), ("fr-en", "fr"), ("de-en", "de")])
def test_multi30k(shared, pair, language):
    folder = shared / "data" / f"multi30k-{pair}"
    training = list(read_lines(folder / f"train.{language}.xz"))
    processor = TextProcessor.learn(training)
    prepared = {
        " ".join(split_tokens(line)): processor.prepare(line) for line in read_lines(folder / f"dev.{language}")
    }
    assert sum(processor.restore(s.tokens, s) == line for line, s in prepared.items()) > 0.97 * len(prepared)
    assert TextProcessor.learn(training, split_compounds=True).tokenizer.splitter.closed == (language == "de")


def test_commands(hiero, tmp_path):
    (tmp_path / "raw").write_text("\n".join(ENGLISH))
    tokens = hiero("tokenize", stdin="\ufeffMary's dog.\r\n\r\nThe house").stdout
    assert tokens == "mary 's dog .\n\nthe house\n"
    assert hiero("detokenize", "--learn-from", "raw", stdin=tokens).stdout == "Mary's dog.\n\nThe house\n"


def test_the_commands_give_and_take_the_edges_of_characters(hiero):
    tokens = hiero("tokenize", "--tokenize", "chars", stdin="ab c\n\n").stdout
    assert tokens == "^^ a b ▁ c $$\n\n"
    assert hiero("detokenize", "--tokenize", "chars", stdin=tokens).stdout == "ab c\n\n"


@pytest.mark.parametrize("seed", range(4))
def test_odds_add_the_weight_of_each_value_that_has_one(seed):
    rng = random.Random(seed)
    columns = [{rng.randrange(-9, 9) << 33: rng.randint(-4, 4) for _ in range(size)} for size in (0, 1, 12)]
    tables = [[np.array(sorted(each), np.int64), np.array([each[v] for v in sorted(each)], "f4")] for each in columns]
    for _ in range(50):
        values = [rng.randrange(-9, 9) << 33 for _ in columns]
        total = sum(each.get(value, 0) for each, value in zip(columns, values, strict=True))
        assert Odds(tables).favour(values, 0.5) == (total + 0.5 > 0)


def test_a_sentence_in_capitals_stays_so_though_acronyms_become_small_words():
    german, english = (
        ["Ein LKW steht da.", "Da steht ein LKW."] * 9,
        ["A truck stands there.", "There stands a truck."] * 9,
    )
    source, links = TextProcessor.learn(german), [[(at, at) for at in range(5)]] * 18
    target = TextProcessor.learn(english).with_habits(source, german, english, links).tokenizer
    words = [Word(token, at) for at, token in enumerate(["a", "truck", "stands", "there"])]
    written = (target.write(words, source.prepare(line)) for line in ("EIN LKW STEHT DA", "Ein LKW steht da"))
    assert ["".join(map("".join, each)) for each in written] == ["A TRUCK STANDS THERE", "A truck stands there"]
