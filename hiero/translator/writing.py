"""From a search's output to raw text: the input's pairs go back in, and its layout is kept."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from hiero.text.marks import QUOTES, closes
from hiero.text.prepared import Fixed, Prepared, Word
from hiero.text.tokenizer import Tokenizer, Written
from hiero.translator.literals import without_new_entities
from hiero.translator.pieces import spelt
from hiero.translator.slots import Constrained
from hiero.translator.tags import Output, put_back


def with_pairs(outputs: Sequence[Output], sentence: Constrained, links: list[list[int]] | None = None) -> list[Word]:
    """The words with each pair round the translation of what it held. `links` gets theirs to the original pieces."""
    pieces, places = sentence.original, sentence.places
    placed, marks = _among_marks(outputs, sentence) if sentence.elements else (outputs, {})
    words: list[Word] = []
    for each in placed:
        if isinstance(each, int):
            words.append(Fixed(marks[each], each))
        else:
            source = None if each.place is None else places[each.place].start
            words.append(Fixed(each.token, source) if each.is_fixed else Word(each.token, source))
    if links is not None:
        for each in placed:
            spans = [] if isinstance(each, int) else [places[place] for place in each.links]
            links.append([each] if isinstance(each, int) else [at for at in chain(*spans) if not pieces[at].is_markup])
    return words


def _among_marks(outputs: Sequence[Output], sentence: Constrained) -> tuple[Sequence[Output | int], dict[int, str]]:
    """The outputs with the places of the pairs' halves among them, and the text of each half."""
    pieces, places, elements = sentence.original, sentence.places, sentence.elements
    halves = {at for element in elements for at in element[:2]}
    decoded = {places[each.place].start: each.token for each in outputs if each.place is not None}
    kept = [each for each in outputs if each.place is None or each.is_fixed or places[each.place].start not in halves]
    marks = {at: pieces[at].spelling for at in halves}
    for opening, closing, *_ in elements:  # the decoder's marks, if they make a pair of the same kind
        first, last = decoded.get(opening, ""), decoded.get(closing, "")
        if not pieces[opening].stand_in and closes(first, last) and (first in QUOTES) == (marks[opening] in QUOTES):
            marks[opening], marks[closing] = first, last
    return put_back(kept, elements, len(places)), marks


@dataclass(frozen=True, eq=False)
class Writer:
    target: Tokenizer
    spellings: Mapping[str, str]  # of tokens that only the user's pairs and rules have

    def write(self, words: Sequence[Word], sentence: Constrained) -> list[Written]:
        pieces = sentence.original
        if self.spellings:
            words = [self._as_the_user_spelt(word, sentence) for word in words]
        written = self.target.write(words, Prepared(pieces, "", sentence.tokenizer))
        for at, word in enumerate(words) if self.target.raw and not self.target.spells else ():
            if "&" in word.token and not isinstance(word, Fixed):
                written[at] = Written(written[at].gap, without_new_entities(written[at].spelling, spelt(pieces)))
        if not self.target.spells:
            _keep_gaps(words, sentence, written, self.target.raw)
        return written

    def _as_the_user_spelt(self, word: Word, sentence: Constrained) -> Word:
        is_copy = word.source is not None and sentence.original[word.source].token == word.token
        if isinstance(word, Fixed) or is_copy or self.target.knows(word.token):
            return word
        return Word(self.spellings.get(word.token, word.token), word.source)


def _keep_gaps(words: Sequence[Word], sentence: Constrained, written: list[Written], keeps_runs: bool) -> None:
    """Those on both sides of what is pinned, and each run of spaces at the nearest place for it."""
    pieces = sentence.original
    pinned = {sentence.places[at].start for at in sentence.pinned if not sentence.pieces[at].mark}
    for at, word in enumerate(words) if pinned else ():
        if isinstance(word, Fixed) and word.source is not None and word.source in pinned:
            for place, source in (at, word.source), (at + 1, word.source + 1):
                if 0 < place < len(words) and source < len(pieces):
                    written[place] = Written(pieces[source].gap, written[place].spelling)
    if not (runs := [at for at, piece in enumerate(pieces) if len(piece.gap) > 1 and at] if keeps_runs else []):
        return
    spaces, first = [at for at, each in enumerate(written) if each.gap], 0
    for number, source in enumerate(runs if sum(len(each.gap) > 1 for each in written) != len(runs) else ()):
        if not number:
            written[:] = [Written(each.gap[:1], each.spelling) for each in written]
        while first < len(spaces) - (len(runs) - number) and (words[spaces[first]].source or 0) < source:
            first += 1
        if first < len(spaces):
            written[spaces[first]] = Written(pieces[source].gap, written[spaces[first]].spelling)
            first += 1
