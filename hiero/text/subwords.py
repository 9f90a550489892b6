"""Whole words among tokens, some of which may be pieces."""

from collections.abc import Iterator, Sequence

import numpy as np
import regex

from hiero.text.corpus import Corpus

GOES_ON = "ˑ"  # starts each piece of a word but the first; to Unicode it is a letter, so a piece is still a word

_LETTERS = regex.compile(r"(?=.*\p{L})[\p{L}\p{M}'’´+·\u200c\u200d-]{1,48}")


def is_lexical(token: str) -> bool:
    """Whether it is made of letters, unlike a number, a sign or anything that is carried."""
    return _LETTERS.fullmatch(token) is not None


def is_continuation(token: str) -> bool:
    return token[:1] == GOES_ON and len(token) > 1


def marked(pieces: Sequence[str]) -> list[str]:
    """The tokens for a word's pieces."""
    return [GOES_ON * bool(at) + piece for at, piece in enumerate(pieces)]


def joined(tokens: Sequence[str]) -> str:
    """The reverse of `marked`."""
    return tokens[0] + "".join(token[1:] for token in tokens[1:])


def whole_words(tokens: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """The tokens of each word."""
    if GOES_ON not in "".join(tokens):
        yield from zip(tokens)
        return
    start = 0
    for end in range(1, len(tokens) + 1):
        if end == len(tokens) or not is_continuation(tokens[end]):
            yield tuple(tokens[start:end])
            start = end


def count_whole_words(text: Corpus) -> int:
    goes_on = np.fromiter(map(is_continuation, text.vocabulary), bool, len(text.vocabulary))
    return len(text.words) - int(np.count_nonzero(goes_on[text.words]))


def as_whole_words(text: Corpus) -> Corpus:
    if not any(map(is_continuation, text.vocabulary)):
        return text
    return Corpus.from_lines(" ".join(map(joined, whole_words(sentence))) for sentence in text)
