"""Holding the decoder's translations of a run of tokens to what the input has."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hiero.text.marks import SIGNS, closes
from hiero.text.tokenizer import Tokenizer
from hiero.text.tokens import is_positional, is_tag, is_word
from hiero.text.words.habits import best_link
from hiero.translator.literals import numbers_in
from hiero.translator.slots import MARK, Constrained
from hiero.translator.tags import Element, Output


class Reading(NamedTuple):
    """A translation without what it invented, and its faults."""

    outputs: list[Output]
    loses: bool  # a number, or something that is carried
    invented: list[Sequence[int]]  # the links of each such thing that the input lacks
    is_tangled: bool  # fields have changed their order, or a pair of marks cannot hold what it held

    @property
    def is_faithful(self) -> bool:
        return not (self.loses or self.invented)

    @property
    def is_sound(self) -> bool:
        return self.is_faithful and not self.is_tangled


class Guard:
    """Places are among the sentence's tokens."""

    def __init__(self, sentence: Constrained, run: range, tokens: Sequence[str], target: Tokenizer, counts: bool):
        """`tokens` are those of the run as the decoder gets them. Numbers are looked after if it `counts`."""
        self._pieces, self._target, self._counts = sentence.pieces, target, counts
        self._given = set(tokens)
        self._slots: dict[int, str] = {}
        self._carried: dict[str, list[int]] = {}
        self._signs: dict[str, list[int]] = {}
        self._numbers: list[str] = []
        self._positional: set[int] = set()
        self._marks: set[int] = set()
        for at, token in zip(run, tokens, strict=True):
            piece = self._pieces[at]
            if piece.stand_in and is_positional(piece.spelling):
                self._positional.add(at)
            if MARK in token:
                self._slots[at] = sentence.slots.get(at, piece.spelling)
                continue
            if piece.mark:
                self._marks.add(at)
            if piece.stand_in:
                self._carried.setdefault(token, []).append(at)
            elif not token.isalpha():
                self._signs.setdefault(token, []).append(at)
                self._numbers += numbers_in(token) if counts else ()
        self._pairs = _pairs_of(self._marks, sentence) if self._marks else []

    @property
    def literals(self) -> list[int]:
        """The tokens that must come out."""
        numbers = [at for token, places in self._signs.items() if self._counts and numbers_in(token) for at in places]
        return numbers + [at for places in self._carried.values() for at in places]

    @property
    def walls(self) -> list[int]:
        """Between which no translation can be tangled."""
        return [*(at + 1 for at in sorted(self._positional)[:-1]), *self._marks, *(at + 1 for at in self._marks)]

    def read(self, words: Sequence[str], links: Iterable[tuple[int, int]]) -> Reading:
        linked: list[list[int]] = [[] for _ in words]
        for source, word in links:
            linked[word].append(source)
        outputs: list[Output] = []
        invented: list[Sequence[int]] = []
        numbers, unused, room = self._numbers.copy(), {}, {}
        for token, places in self._carried.items():
            unused[token], room[token] = set(places), len(places)
        for token, places in zip(words, linked, strict=True):
            if places and places[0] in self._slots:
                if not (outputs and outputs[-1].place == places[0]):
                    outputs.append(Output(self._slots[places[0]], places[0], True, places))
            elif room.get(token):
                room[token] -= 1
                place = min(unused[token].intersection(places), default=None)
                unused[token].discard(place)
                outputs.append(Output(token, place, True, places))
            elif token.isalpha():
                place = places[0] if len(places) == 1 else best_link(token, places, self._pieces)
                outputs.append(Output(token, place, False, places))
            elif token in self._target.edges or (token not in self._signs and _is_markup(token)):
                continue
            elif self._is_invented(token, numbers):
                invented.append(places)
            else:
                same = self._signs.get(token, ())
                place = same[0] if len(same) == 1 and token not in SIGNS else best_link(token, places, self._pieces)
                outputs.append(Output(token, place, False, places))
        if self._carried:
            outputs = list(self._filled(outputs, unused))
        fields = [each.place or 0 for each in outputs if each.is_fixed] if self._positional else []
        order = list(filter(self._positional.__contains__, fields))
        outputs, holds = self._settled(outputs) if self._marks or not SIGNS.isdisjoint(words) else (outputs, True)
        return Reading(outputs, any(room.values()) or bool(numbers), invented, order != sorted(order) or not holds)

    def _is_invented(self, token: str, numbers: list[str]) -> bool:
        """Its numbers are taken from those that are still to come."""
        if (token in self._carried or token not in self._given) and self._target.is_carried(token):
            return True
        own = numbers_in(token) if self._counts else ()
        if own and any(numbers.count(number) < own.count(number) for number in own):
            return True
        for number in own:
            numbers.remove(number)
        return False

    def _filled(self, outputs: Sequence[Output], unused: dict[str, set[int]]) -> Iterator[Output]:
        """Each stand-in gives way to what it is linked to, or else to the first that no other has."""
        waiting = {token: sorted(places, reverse=True) for token, places in unused.items()}
        for each in outputs:
            if each.is_fixed and each.place not in self._slots:
                place = waiting[each.token].pop() if each.place is None else each.place
                yield Output(self._pieces[place].spelling, place, True, [place])
            elif not each.is_fixed and each.place is not None and self._pieces[each.place].stand_in:
                yield each._replace(place=None)
            else:
                yield each

    def _settled(self, outputs: list[Output]) -> tuple[list[Output], bool]:
        """Find the marks that stand for the input's pairs, drop stray ones, and say whether each pair can hold."""
        anchors, strays = dict[int, int](), []
        for at, each in enumerate(outputs):
            if each.token in SIGNS and not each.is_fixed:
                place = next((p for p in each.links if p in self._marks and p not in anchors), None)
                if place is not None:
                    anchors[place], outputs[at] = at, each._replace(place=place)
                elif not any(p not in self._marks and self._pieces[p].token in SIGNS for p in each.links):
                    strays.append(at)
                    outputs[at] = each._replace(place=None)
            elif each.place in self._marks:
                outputs[at] = each._replace(place=None)
        holds = all(
            [_gather(outputs, pair, anchors.get(pair.opening), anchors.get(pair.closing)) for pair in self._pairs]
        )
        dropped = set(strays) - set(self._own_marks(outputs, strays) if len(anchors) == len(self._marks) else ())
        return [each for at, each in enumerate(outputs) if at not in dropped], holds

    def _own_marks(self, outputs: Sequence[Output], strays: Sequence[int]) -> Iterator[int]:
        """The target may have pairs of its own, and an apostrophe."""
        opening = None
        for at in strays:
            token = outputs[at].token
            if opening is not None and at > opening + 1 and closes(outputs[opening].token, token):
                yield from (opening, at)
                opening = None
            else:
                opening = at
                if (token == "'" and at and outputs[at - 1].token.isalpha()) or self._target.spells:
                    yield at


def _pairs_of(marks: set[int], sentence: Constrained) -> list[Element]:
    reaches = ((at, mark.reach) for at in sorted(marks) if (mark := sentence.pieces[at].mark))
    places = {sentence.places[at].start: at for at in marks}
    return [
        Element(at, closing, at + 1, closing, -1)
        for at, reach in reaches
        if reach > 0 and (closing := places.get(sentence.places[at].start + reach)) is not None
    ]


def _is_markup(token: str) -> bool:
    """A learned rule may bring that which the input had taken out."""
    return is_tag(token) or (len(token) > 1 and not token.strip("*_~"))


def _gather(outputs: list[Output], pair: Element, opening: int | None, closing: int | None) -> bool:
    """Whether the translation of what a pair held is in one piece. Links that its marks belie are taken away."""
    own = [at for at, each in enumerate(outputs) if each.place is not None and pair.start <= each.place < pair.end]
    if opening is not None and closing is not None and any(opening < at < closing for at in own):
        between = {outputs[at].place for at in own if opening < at < closing}
        for at in own:
            if not opening < at < closing and outputs[at].place in between:
                outputs[at] = outputs[at]._replace(place=None)
        for at in range(opening + 1, closing):
            if outputs[at].place is None:
                outputs[at] = outputs[at]._replace(beside=min(between, key=lambda place: place or 0))
        own = [at for at, each in enumerate(outputs) if each.seat is not None and pair.start <= each.seat < pair.end]
    if not own:
        return pair.start == pair.end
    inside = (each for each in outputs[own[0] : own[-1] + 1] if each.place is not None and is_word(each.token))
    return all(pair.opening <= (each.place or 0) <= pair.closing for each in inside)
