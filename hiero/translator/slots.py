"""A sentence as the decoder gets it, and the parts of it whose translation is fixed.

What is carried whole is given as its stand-in, so that learned rules apply to it. A term, or a carried run that those
rules lost, becomes a *slot*: one token that has a tab in it. No grammar can have such a word, so every derivation
covers it with the one rule made for it here, whatever the weights and the search. Other rules take it in a gap.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, pairwise

from hiero.grammar._pass_through import pass_through_grammar
from hiero.grammar.builtin import PASS_THROUGH, PHRASE_LABEL
from hiero.grammar.grammar import Grammar
from hiero.grammar.rule import Rule
from hiero.text.files import split_tokens
from hiero.text.lattice import Lattice
from hiero.text.marks import QUOTES
from hiero.text.prepared import Piece, Prepared, has_markers
from hiero.text.segment import is_unspaced
from hiero.text.tokenizer import Tokenizer
from hiero.text.tokens import TEXT_FIELD, is_word, read_tag
from hiero.text.vocabulary import Vocabulary
from hiero.translator.glossary import Glossary, Match
from hiero.translator.literals import grouped_numbers, lone_brackets
from hiero.translator.pieces import spelt
from hiero.translator.rules import TransientRules
from hiero.translator.tags import Element

MARK = "\t"
LONGEST_RUN = 250  # tokens that are decoded at once


@dataclass
class Constrained(Prepared):
    """Its `pieces` have the tokens that the decoder sees: stand-ins and slots, and no paired markup."""

    original: list[Piece] = field(default_factory=list)
    places: list[range] = field(default_factory=list)  # of each token, among the original pieces
    slots: dict[int, str] = field(default_factory=dict)  # the text that each gives
    elements: list[Element] = field(default_factory=list)  # in the order in which they open
    pinned: frozenset[int] = frozenset()  # slots that no word may cross
    walls: frozenset[int] = frozenset()  # places between tokens that no word may cross


def slot_token(spelling: str, target: Sequence[str]) -> str:
    return " ".join(spelling.split()) + MARK + " ".join(target)


def constrain(
    sentence: Prepared, glossary: Glossary | None, corrections: Sequence[Match], source: Tokenizer, target: Tokenizer
) -> Constrained:
    pieces = list(sentence.pieces)
    kept_spans = list(target.copied(pieces)) if source.spells == target.spells else []
    if not source.spells:
        kept_spans = [*grouped_numbers(pieces), *kept_spans, *lone_brackets(pieces)]
    if not (glossary or corrections or kept_spans or source.spells or has_markers(pieces)):
        places, walls = list(map(range, count(), range(1, len(pieces) + 1))), frozenset(_length_cuts(pieces))
        return Constrained(pieces, sentence.tail, sentence.tokenizer, pieces, places, {}, [], frozenset(), walls)
    fixed = {match.start: match for match in corrections}
    shown = [at for at, piece in enumerate(pieces) if not piece.is_markup]
    for start, end, translation in glossary.find([pieces[at] for at in shown]) if glossary else ():
        if not any(other.start <= shown[end - 1] and shown[start] < other.end for other in corrections):
            fixed[shown[start]] = Match(shown[start], shown[end - 1] + 1, translation)
    covered = {at for start, end, _ in fixed.values() for at in range(start, end)}
    for span in kept_spans:
        if covered.isdisjoint(span):
            covered.update(span)
            if len(span) > 1:
                fixed[span.start] = Match(span.start, span.stop, spelt(pieces[span.start : span.stop]))
            else:
                pieces[span.start] = pieces[span.start]._replace(stand_in=pieces[span.start].token)
    written = {at for start, end, _ in corrections for at in range(start, end)}
    written |= {at for at in covered if not pieces[at].is_markup}
    pins = _pin(pieces, written, covered, source.spells)
    tokens, places, slots, at = list[Piece](), [], dict[int, str](), 0
    while at < len(pieces):
        piece, end = pieces[at], at + 1
        if at in fixed:
            _, end, slots[len(tokens)] = fixed[at]
            text, seen = spelt(pieces[at:end]), target.prepare(fixed[at].translation).pieces
            piece = Piece(slot_token(text, [each.stand_in or each.token for each in seen] or [text]), text, piece.gap)
        elif at in pins or (piece.stand_in and (source.spells or target.spells) and not piece.is_markup):
            slots[len(tokens)] = piece.spelling
            piece = piece._replace(token=slot_token(piece.spelling, [piece.stand_in or piece.token]))
        elif piece.stand_in:
            piece = piece._replace(token=piece.stand_in)
        if not piece.is_markup:
            tokens.append(piece)
            places.append(range(at, end))
        at = end
    pinned = frozenset(place for place, span in enumerate(places) if span.start in pins) if pins else frozenset()
    walls = frozenset([*pinned, *(place + 1 for place in pinned), *_length_cuts(tokens)])
    elements = _elements(pieces, places, pins)
    return Constrained(tokens, sentence.tail, sentence.tokenizer, pieces, places, slots, elements, pinned, walls)


def _pin(pieces: list[Piece], written: set[int], covered: set[int], spells: bool) -> set[int]:
    """The pieces that stay where they are. Markup among them, and marks that a slot has `written`, pair no longer."""
    pins, pairs = set[int](), []
    for at, piece in enumerate(pieces):
        if piece.mark:
            partner = at + piece.mark.reach
            is_round_all = {at, partner} == {0, len(pieces) - 1} and piece.mark.opening in QUOTES
            if not 0 <= partner < len(pieces) or partner in written or is_round_all:
                pins.add(at)
            elif at < partner:
                pairs.append((at, partner))
        if (piece.stand_in and _stays(pieces, at)) or (spells and piece.spelling.isspace() and piece.spelling != " "):
            pins.add(at)
    inside = sorted(pins - covered)
    for opening, closing in pairs:
        if bisect_left(inside, opening) < bisect_right(inside, closing) or closing - opening > LONGEST_RUN:
            pins.update((opening, closing))
    for at in written | pins:
        if pieces[at].mark and (at in written or pieces[at].stand_in):
            pieces[at] = pieces[at]._replace(mark=None)
    return pins - written


def _stays(pieces: Sequence[Piece], at: int) -> bool:
    """Only a tag such as `<img/>` inside a sentence may move as a word does. A field on a word is like a tag."""
    piece = pieces[at]
    if tag := read_tag(piece.stand_in):
        return (
            tag.is_block
            or tag.name == "wbr"
            or (not piece.mark and (tag.kind != "empty" or at in (0, len(pieces) - 1)))
        )
    if piece.stand_in != TEXT_FIELD:
        return piece.stand_in.startswith(("{%", "{#"))
    beside = [pieces[at - 1]] * (at > 0 and piece.joined) + [each for each in pieces[at + 1 : at + 2] if each.joined]
    return any(each.token.isalpha() and not is_unspaced(each.token) for each in beside)


def _length_cuts(tokens: Sequence[Piece]) -> Iterator[int]:
    """At best after a sign."""
    cut = 0
    while len(tokens) - cut > LONGEST_RUN:
        places = range(cut + LONGEST_RUN, cut + LONGEST_RUN // 2, -1)
        yield (cut := next((at for at in places if not is_word(tokens[at - 1].token)), places[0]))


def _elements(pieces: Sequence[Piece], places: Sequence[range], pins: set[int]) -> list[Element]:
    openings = [(at, at + piece.mark.reach) for at, piece in enumerate(pieces) if piece.mark and piece.mark.reach > 0]
    starts, ends = ([span.start for span in places], [span.stop for span in places]) if openings else ([], [])
    elements, enclosing = list[Element](), [(-1, len(pieces))]
    for opening, closing in openings:
        if opening not in pins:
            while enclosing[-1][1] < opening:
                enclosing.pop()
            start, end = bisect_right(ends, opening + 1), bisect_left(starts, closing)
            elements.append(Element(opening, closing, start, max(start, end), enclosing[-1][0]))
            enclosing.append((len(elements) - 1, closing))
    return elements


def runs(walls: Collection[int], within: range) -> list[range]:
    if not walls:
        return [within] if within else []
    inside = {wall for wall in walls if within.start < wall < within.stop}
    return [range(*span) for span in pairwise(sorted({within.start, *inside, within.stop}))]


class SlotRules(TransientRules):
    def rules_for(self, sentence: Lattice, max_span: int) -> Grammar:
        slots = dict.fromkeys(arc.word for arc in sentence.arcs if arc.word and MARK in arc.word)
        return Grammar.from_rules(Rule(PHRASE_LABEL, (s,), tuple(split_tokens(s.partition(MARK)[2]))) for s in slots)


class CopyRules(TransientRules):
    """In place of the decoder's own, which would copy slots too."""

    features = Vocabulary([PASS_THROUGH])

    def rules_for(self, sentence: Lattice, max_span: int) -> Grammar:
        return pass_through_grammar([arc.word for arc in sentence.arcs if arc.word and MARK not in arc.word])
