"""Sentences as the pairs of words that a model of characters learns best from."""

from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from hiero.experiment.parallel_text import ParallelText
from hiero.text.characters import are_symbols
from hiero.text.files import split_tokens

_SAMPLED_LINES = 2000
_LEAST_WORDS = 1.5  # in a line, on average
_LEAST_MATCHED_SHARE = 0.5  # of the words, that can be paired
_LEAST_SIMILARITY = 0.5  # of two lines whose spaces are matched by their letters


def is_running_text(text: ParallelText) -> bool:
    """Whether the lines have several words, which are rewritten one by one."""
    lines = text.filled()
    sample = text.select(lines[:: len(lines) // _SAMPLED_LINES + 1])
    words = sum(len(split_tokens(line)) for line in sample.source)
    if words < _LEAST_WORDS * len(sample.source) or are_symbols(sample.source) or are_symbols(sample.targets[0]):
        return False
    return len(word_pairs(sample)[1]) > _LEAST_MATCHED_SHARE * words


def word_pairs(text: ParallelText) -> tuple[ParallelText, list[int]]:
    """Each word with its first reference, in order, and the number of the line that each comes from."""
    lines = enumerate(zip(text.source, text.targets[0], strict=True))
    rows = [(number, *pair) for number, sides in lines for pair in _pairs(*map(split_tokens, sides))]
    return ParallelText([row[1] for row in rows], [[row[2] for row in rows]]), [row[0] for row in rows]


def _pairs(source: Sequence[str], target: Sequence[str]) -> Iterator[tuple[str, str]]:
    """A word may become several. Words that become one are left out, since each word is translated alone."""
    old, new = " ".join(source) + " ", " ".join(target) + " "
    if Levenshtein.normalized_similarity(old, new) < _LEAST_SIMILARITY:
        yield from zip(source, target, strict=True) if len(source) == len(target) else ()
        return
    start = new_start = 0
    for block in Levenshtein.editops(old, new).as_matching_blocks():
        for end in (at for at in range(block.a, block.a + block.size) if old[at] == " "):
            new_end = end - block.a + block.b
            words, answers = old[start:end].split(" "), new[new_start:new_end].split(" ")
            if len(words) == len(answers):
                yield from filter(all, zip(words, answers, strict=True))
            elif len(words) == 1 and words[0]:
                yield words[0], " ".join(answers)
            start, new_start = end + 1, new_end + 1
