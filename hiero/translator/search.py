"""Decoding a sentence under its constraints. This is the one place where tokens go to the decoder."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import tee
from typing import NamedTuple

from hiero.decoder import Decoder
from hiero.forest.candidates import NO_NEIGHBOURS, Neighbours
from hiero.text.prepared import Word
from hiero.text.tokenizer import Tokenizer
from hiero.translator.characters import Alphabet
from hiero.translator.choice import Choice
from hiero.translator.guard import Guard, Reading
from hiero.translator.pieces import has_words
from hiero.translator.preordering import reordered
from hiero.translator.slots import MARK, Constrained, runs, slot_token
from hiero.translator.tags import Output
from hiero.translator.trace import Search, Trace

_MOST_WALLS = 4  # with more fields and marks than this, a second search would be tangled too


class Found(NamedTuple):
    """A translation of a run of tokens that keeps every guarantee."""

    outputs: list[Output]
    searches: list[Search]


class Method(NamedTuple):
    """How to translate the sentences of one line."""

    decode: Callable[[Decoder, tuple[str, ...], Neighbours, frozenset[int]], Choice]
    recalls: bool = True
    trace: Trace | None = None
    found: dict[object, dict[range, Iterator[Found]]] | None = None  # each run's translations, kept for reuse
    written: dict[object, str] | None = None  # so that alternatives restore each sentence's translation once
    preferred: str | None = None  # among the line's translations in training


@dataclass
class ConstrainedSearch:
    sentence: Constrained
    decoder_for: Callable[[Sequence[str]], Decoder]
    method: Method
    source: Tokenizer
    target: Tokenizer
    alphabet: Alphabet | None = None
    ranks: Sequence[float] = ()  # by which the tokens are sorted for the decoder, if the source is reordered

    def __post_init__(self) -> None:
        self._tokens = self.sentence.tokens

    def translation(self) -> Found:
        tokens, walls = self._tokens, set(self.sentence.walls)
        if self.alphabet:
            walls.update(self.alphabet.walls(tokens))
        key = self.method.found is not None and tuple(self.sentence.original)
        shared = None if self.method.found is None else self.method.found.setdefault(key, {})
        return _joined([self._best(run, shared) for run in runs(walls, range(len(tokens)))])

    def _best(self, run: range, shared: dict[range, Iterator[Found]] | None) -> Found:
        if shared is None:
            return next(self._found(run))
        if run not in shared:
            shared[run] = tee(self._found(run), 1)[0]
        return next(copy(shared[run]))

    def _found(self, run: range, forced: frozenset[int] | None = None) -> Iterator[Found]:
        """One at least, best first. The tokens at the `forced` places are made slots, on a second search."""
        tokens = self._tokens[run.start : run.stop]
        if forced:
            tokens = [self._as_slot(at) if at in forced else self._tokens[at] for at in run]
        guard = Guard(self.sentence, run, tokens, self.target, not (self.source.spells or self.target.spells))
        if self._is_copied(run):
            yield Found(self._copy(run), [])
            return
        failed: list[tuple[Reading, Search]] = []
        is_found = False
        for reading, search in self._readings(run, tokens, guard):
            if reading.is_sound:
                is_found = True
                yield self._given(run, reading, search)
            else:
                failed.append((reading, search))
        if is_found:
            return
        if forced is None and (len(guard.walls) <= _MOST_WALLS or not any(each.is_faithful for each, _ in failed)):
            yield from self._found(run, frozenset([*guard.literals, *self._inventors(failed[0][0])]))
        elif straight := [each for each in failed if forced is not None and not each[0].is_tangled]:
            yield self._given(run, *straight[0])
        elif len(parts := runs(guard.walls, run)) > 1:
            yield _joined([next(self._found(part)) for part in parts])
        else:
            yield self._given(run, *failed[0])

    def _readings(self, run: range, tokens: list[str], guard: Guard) -> Iterator[tuple[Reading, Search]]:
        """The decoder's translations, best first, with links to the sentence's tokens."""
        before, after = list(self.source.edges[:1]), list(self.source.edges[1:])
        if self.alphabet:
            before, after = ([], []) if self.alphabet.is_foreign(tokens[0]) else self.alphabet.edges
            tokens = self.alphabet.folded(tokens)
        ranks = self.ranks[run.start : run.stop]
        tokens, order = reordered(tokens, ranks), reordered(run, ranks)
        seen, places = [*before, *tokens, *after], [None] * len(before) + order + [None] * len(after)
        spans = [range(0) if place is None else self.sentence.places[place] for place in places]
        neighbours = self.alphabet.neighbours(self._tokens, run.start, run.stop) if self.alphabet else NO_NEIGHBOURS
        pieces = self.sentence.pieces
        capitals = frozenset(
            [at for at, place in enumerate(order, len(before)) if pieces[place].spelling[:1].isupper()]
        )
        first = self.method.decode(self.decoder_for(seen), tuple(seen), neighbours, capitals)

        def read(words: Sequence[str], links: Iterable[tuple[int, int]]) -> Reading:
            return guard.read(words, [(place, word) for at, word in links if (place := places[at]) is not None])

        search = Search(first, seen, spans, False, lambda words, links: read(words, links).is_sound)
        if not first:  # only a decoder without glue, or that copies no word, can fail
            fixed = [each for each in self._copy(run) if each.is_fixed or each.place in guard.literals]
            yield Reading(fixed, False, [], False), search
            return
        yield read(first.words, first.links), search
        for choice in first.others():
            yield read(choice.words, choice.links), search._replace(choice=choice, overruled=True)

    def _given(self, run: range, reading: Reading, search: Search) -> Found:
        outputs = list(reading.outputs)
        # So that a word with no link stays inside the tags round the whole run.
        for edge, place in ((0, run[0]), (-1, run[-1])) if outputs else ():
            if outputs[edge].seat is None:
                outputs[edge] = outputs[edge]._replace(beside=place)
        if self.alphabet:
            letters = [Word(each.token, each.seat) for each in outputs]
            recased = self.alphabet.recased(letters, self._tokens[run.start : run.stop], run.start)
            outputs = [each._replace(token=word.token) for each, word in zip(outputs, recased, strict=True)]
        return Found(outputs, [search])

    def _is_copied(self, run: range) -> bool:
        """Signs and numbers by themselves do not become words."""
        pieces = (self.sentence.pieces[at] for at in run if at not in self.sentence.slots)
        if self.source.raw and not (self.source.spells or self.target.spells):
            return not has_words(pieces) and not any(at not in self.sentence.pinned for at in run if self._is_term(at))
        return all(piece.stand_in for piece in pieces)

    def _is_term(self, at: int) -> bool:
        return at in self.sentence.slots and self.sentence.slots[at] != self.sentence.pieces[at].spelling

    def _copy(self, run: range) -> list[Output]:
        pieces, slots = self.sentence.pieces, self.sentence.slots
        return [
            Output(slots.get(at, pieces[at].spelling), at, True, [at])
            if at in slots or pieces[at].stand_in
            else Output(pieces[at].token, at, False, [at])
            for at in run
        ]

    def _as_slot(self, at: int) -> str:
        token = self._tokens[at]
        return token if MARK in token else slot_token(self.sentence.pieces[at].spelling, [token])

    def _inventors(self, reading: Reading) -> set[int]:
        """The words whose whole translation was something that the input lacks. They are better left as they are."""
        places = {at for links in reading.invented for at in links} - {at for e in reading.outputs for at in e.links}
        return {at for at in places if not (self.sentence.pieces[at].parts or self.sentence.pieces[at].mark)}


def _joined(parts: Sequence[Found]) -> Found:
    if len(parts) == 1:
        return parts[0]
    return Found([each for part in parts for each in part.outputs], [each for part in parts for each in part.searches])
