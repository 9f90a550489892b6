"""Make word lists for the character mode: random words, and the same words under a regular respelling.

    python examples/respell.py FOLDER [RESPELLING]

writes train.old and train.new with 5,000 words, and test.old and test.new with 1,000 others.
"""

import random
import re
import sys
import unicodedata
from pathlib import Path

_ONSETS = "b c ch d f g h j k l m n p ph qu r s sh t th v w z bl br cl cr dr fl gr pl pr sc st tr"
_VOWELS = "a a e e e i i o o u y ai ea ee ie oo ou"
_CODAS = "ck d l ll m n ng r s ss t x"
_CYRILLIC = dict(zip("abcdefghijklmnopqrstuvwyz", "абкдефгхийклмнопкрстуввыз", strict=True))

# Each is a list of (pattern, replacement), applied in order.
RESPELLINGS = {
    "reform": [
        ("ph", "f"),
        ("ck", "k"),
        ("c(?=[eiy])", "s"),
        ("c(?!h)", "k"),
        ("qu", "kw"),
        ("x", "ks"),
        ("(?<=[aeiou])s(?=[aeiou])", "z"),
        ("y$", "i"),
    ],
    "left-context": [("(?<=[aou])ch", "kh"), ("(?<=[nl])t", "d"), ("(?<=[sz])h", "j"), ("(?<=[rl])e", "o")],
    "right-context": [("g(?=[eiy])", "j"), ("n(?=[bpm])", "m"), ("t(?=i[aeou])", "sh"), ("a(?=l)", "o")],
    "word-ends": [("^s(?=[ct])", "es"), ("^h", ""), ("^r", "rr"), ("d$", "t"), ("(?<=[^aeiou])e$", ""), ("s$", "z")],
    "insertions": [("(?<=[bcdfgp])(?=[lr])", "u"), ("(?<=[dlmrst])$", "o"), ("(?<=[aeiou])(?=[aeiou])", "'")],
    "deletions": [(r"(.)\1", r"\1"), ("(?<=[tp])h", ""), ("(?<=[aeiou])r(?![aeiouy])", ""), ("(?<=q)u", "")],
    "cyrillic": [
        ("sh", "ш"),
        ("ch", "ч"),
        ("[pt]h", "ф"),
        ("c(?=[eiy])", "ц"),
        ("x", "кс"),
        ("ie", "ье"),
        ("l$", "ль"),
        ("[a-z]", lambda letter: _CYRILLIC[letter[0]]),
    ],
    "marks": [
        ("([aeiou])n(?![aeiouy])", "\\1\u0303"),
        (r"([eo])\1", "\\1\u0304"),
        ("([stc])h", "\\1\u0331"),
        ("([lr])(?=i)", "\\1\u0325\u0301"),
    ],
}


def random_words(count, seed=1):
    """Different words of one to three syllables."""
    chance, words = random.Random(seed), {}
    onsets, vowels, codas = (sounds.split() for sounds in (_ONSETS, _VOWELS, _CODAS))
    while len(words) < count:
        syllables = [
            chance.choice(onsets) + chance.choice(vowels) + chance.choice(codas) * (chance.random() < 0.4)
            for _ in range(chance.choice([1, 2, 2, 3, 3]))
        ]
        words["".join(syllables)] = None
    return chance.sample(list(words), count)


def respell(word, name):
    for pattern, replacement in RESPELLINGS[name]:
        word = re.sub(pattern, replacement, word)
    return unicodedata.normalize("NFC", word)


def write_lists(folder, name="reform"):
    words = random_words(6000)
    Path(folder).mkdir(parents=True, exist_ok=True)
    for part, chosen in (("train", words[:5000]), ("test", words[5000:])):
        Path(folder, f"{part}.old").write_text("".join(f"{word}\n" for word in chosen), "utf-8")
        Path(folder, f"{part}.new").write_text("".join(f"{respell(word, name)}\n" for word in chosen), "utf-8")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3) or not set(sys.argv[2:]) <= set(RESPELLINGS):
        sys.exit(f"usage: respell.py FOLDER [{'|'.join(RESPELLINGS)}]")
    write_lists(*sys.argv[1:])
