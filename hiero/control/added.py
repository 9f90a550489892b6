"""Sentence pairs that were added to a trained model, and their file in its folder."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from hiero import store
from hiero.control.rules import TransientRules
from hiero.errors import HieroError, InputError
from hiero.extract.features import DEFAULT_WEIGHTS, RECALLED
from hiero.grammar.grammar import Grammar
from hiero.text.files import FilePath, split_tokens
from hiero.text.lattice import Lattice
from hiero.text.prepared import Piece
from hiero.text.processor import TextProcessor
from hiero.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from hiero.align.aligner import Aligner
    from hiero.align.links import AlignedCorpus
    from hiero.extract.index import Index

Links = Sequence[tuple[int, int]]

FOLDER = "added"
_KIND = "added pairs"


class Pair(NamedTuple):
    source: str  # raw, as it was given
    target: str
    key: str  # the source's tokens as it spells them, joined by spaces
    source_tokens: str  # as in training text
    target_tokens: str
    links: Links
    spellings: dict[str, str]  # of the target's tokens, where folding changed them

    @property
    def is_whole(self) -> bool:
        return bool(self.source_tokens and self.target_tokens)


@dataclass(frozen=True, eq=False)
class AddedPairs:
    """A later correction of a sentence takes the place of an earlier one."""

    by_source: dict[str, Pair] = field(default_factory=dict)  # by `key`

    def __len__(self) -> int:
        return len(self.by_source)

    def __iter__(self) -> Iterator[Pair]:
        return iter(self.by_source.values())

    def plus(self, pairs: Sequence[Pair]) -> Self:
        return type(self)(self.by_source | {pair.key: pair for pair in pairs if pair.is_whole})

    def find(self, pieces: Sequence[Piece]) -> Pair | None:
        """The pair with this source, in the same case if there is one."""
        if not self:
            return None
        return self.by_source.get(_key(pieces)) or self._by_tokens.get(" ".join(piece.token for piece in pieces))

    @cached_property
    def _by_tokens(self) -> dict[str, Pair]:
        return {pair.source_tokens: pair for pair in self}

    @cached_property
    def spellings(self) -> dict[str, str]:
        return {token: spelling for pair in self for token, spelling in pair.spellings.items()}

    @cached_property
    def corpus(self) -> "AlignedCorpus":
        from hiero.align.links import AlignedCorpus, Alignment
        from hiero.text.corpus import Corpus

        source = Corpus.from_lines(pair.source_tokens for pair in self)
        target = Corpus.from_lines(pair.target_tokens for pair in self)
        return AlignedCorpus(source, target, Alignment.from_pairs(pair.links for pair in self))


def _key(pieces: Sequence[Piece]) -> str:
    return " ".join(piece.spelling for piece in pieces)


def make_pairs(texts: Iterable[tuple[str, str]], source: TextProcessor, target: TextProcessor) -> list[Pair]:
    """Without links as yet."""
    lines = [[re.sub("[\r\n]", " ", side).strip(" \t") for side in pair] for pair in texts]
    corpora = source.prepare_corpus(pair[0] for pair in lines), target.prepare_corpus(pair[1] for pair in lines)
    pairs = []
    for (sentence, translation), source_tokens, target_tokens in zip(lines, *corpora, strict=True):
        pieces = target.prepare(translation).pieces[1:]  # the first word's capital may be the sentence's
        spellings = {piece.token: piece.spelling for piece in pieces if piece.spelling != piece.token}
        key = _key(source.prepare(sentence).pieces)
        pairs.append(Pair(sentence, translation, key, " ".join(source_tokens), " ".join(target_tokens), [], spellings))
    return pairs


def aligned(pairs: Sequence[Pair], aligner: "Aligner | None") -> list[Pair]:
    from hiero.text.corpus import Corpus

    if aligner is None:
        raise HieroError("the model was trained on given links and has no aligner; give the pairs' links (--alignment)")
    source = Corpus.from_lines(pair.source_tokens for pair in pairs)
    target = Corpus.from_lines(pair.target_tokens for pair in pairs)
    known = [language.words for language in aligner.languages]
    rows = zip(aligner.align(source, target), source, target, strict=True)
    return linked(pairs, [_with_new_words_paired(links, sides, known) for links, *sides in rows])


def _with_new_words_paired(links: Links, sides: Sequence[list[str]], known: Sequence[Vocabulary]) -> Links:
    """The aligner has only their places to go by, but a new word on each side is most likely a new term."""
    new = [{at for at, word in enumerate(side) if word not in words} for side, words in zip(sides, known, strict=True)]
    paired = [link for link in links if link[0] in new[0] and link[1] in new[1]]
    left = [sorted(new[side] - {link[side] for link in paired}) for side in (0, 1)]
    if len(left[0]) != len(left[1]):
        return links
    return [(i, j) for i, j in links if i not in left[0] and j not in left[1]] + list(zip(*left, strict=True))


def linked(pairs: Sequence[Pair], links: Sequence[Links]) -> list[Pair]:
    if len(links) < len(pairs) or any(links[len(pairs) :]):
        raise HieroError(f"the alignment has {len(links)} lines for {len(pairs)} pairs")
    for number, (pair, own) in enumerate(zip(pairs, links, strict=False), 1):
        sizes = len(split_tokens(pair.source_tokens)), len(split_tokens(pair.target_tokens))
        for i, j in own:
            if not (0 <= i < sizes[0] and 0 <= j < sizes[1]):
                cause = f"the pair has {sizes[0]} source and {sizes[1]} target words, counted from 0"
                raise HieroError(f"link {i}-{j} of pair {number} is out of range: {cause}")
    return [pair._replace(links=[(int(i), int(j)) for i, j in own]) for pair, own in zip(pairs, links, strict=False)]


def remade(
    pairs: Sequence[Pair], source: TextProcessor, target: TextProcessor, aligner: "Aligner | None"
) -> list[Pair]:
    """Pairs that were added to an earlier model, for this one. With no aligner, links last if the tokens do."""
    logging.getLogger(__name__).info("carrying over the pairs that were added to an earlier model: %d", len(pairs))
    new = make_pairs(((pair.source, pair.target) for pair in pairs), source, target)
    if aligner:
        return aligned(new, aligner)
    return [
        old if (old.source_tokens, old.target_tokens) == (pair.source_tokens, pair.target_tokens) else pair
        for old, pair in zip(pairs, new, strict=True)
    ]


class AddedRules(TransientRules):
    """For a decoder with a whole grammar: the added pairs' rules, scored against the training text as well."""

    features = Vocabulary(DEFAULT_WEIGHTS)

    def __init__(self, index: "Index") -> None:
        self._index = index

    def rules_for(self, sentence: Lattice, max_span: int) -> Grammar:
        known = self._index.added.source.vocabulary
        # No rule has the empty word, so the index looks up only what the added pairs could give.
        arcs = [arc if arc.word is None or arc.word in known else arc._replace(word="") for arc in sentence.arcs]
        rules = self._index.rules_for(Lattice(arcs, sentence.final), max_span)
        return Grammar.from_rules(rule for rule in rules if rule.features.get("Added") or RECALLED in rule.features)


def _model_identity(folder: FilePath) -> str:
    """The checksum that ends a model's file."""
    with open(Path(folder) / store.FILE_NAME, "rb") as stream:
        stream.seek(-8, os.SEEK_END)
        return stream.read().hex()


def has_added(folder: FilePath) -> bool:
    return (Path(folder) / FOLDER / store.FILE_NAME).exists()


def read_added(folder: FilePath) -> tuple[list[Pair], bool]:
    """The pairs in a model's folder, and whether it was that model which cut and aligned them."""
    if not has_added(folder):
        return [], True
    parts = store.load(Path(folder) / FOLDER, _KIND)[1]
    pairs = [Pair(**row | {"links": list(map(tuple, row["links"]))}) for row in parts["pairs"]]
    return pairs, parts["model"] == _model_identity(folder)


def write_added(folder: FilePath, pairs: AddedPairs) -> None:
    parts = {"model": _model_identity(folder), "pairs": [pair._asdict() for pair in pairs]}
    store.save(Path(folder) / FOLDER, _KIND, parts)


@contextmanager
def locked(folder: FilePath) -> Iterator[None]:
    """Wait for any other writer of the added pairs. Readers need no lock, since one rename replaces the file."""
    from filelock import FileLock

    lock = FileLock(Path(folder) / FOLDER / "lock")
    try:
        lock.acquire()
    except OSError as error:
        raise InputError(folder, None, f"cannot be written: {error.strerror or error}") from error
    try:
        yield
    finally:
        lock.release()
