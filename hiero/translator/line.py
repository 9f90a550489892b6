"""Translating one line: cutting it into sentences, recalling or searching each, and restoring the text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from hiero.decoder import Decoder
from hiero.preorder.preorderer import Preorderer
from hiero.text.messages import translate_message
from hiero.text.mnemonics import put_mnemonic
from hiero.text.prepared import Fixed, Piece, Prepared, Word, link_copies, offsets
from hiero.text.processor import TextProcessor
from hiero.translator.characters import Alphabet
from hiero.translator.glossary import Glossary
from hiero.translator.literals import keeps_literals, without_new_entities
from hiero.translator.memory import Memory, Recalled
from hiero.translator.pieces import gap_between, has_words, spelt, split_sentences
from hiero.translator.preordering import piece_ranks, reordered, token_ranks
from hiero.translator.rules import with_sources
from hiero.translator.search import ConstrainedSearch, Method
from hiero.translator.slots import MARK, Constrained, CopyRules, SlotRules, constrain
from hiero.translator.tags import out_of_words
from hiero.translator.trace import SentenceTrace, Token, Trace, after_edit, within
from hiero.translator.writing import Writer, with_pairs


@dataclass(frozen=True, eq=False)
class LineTranslator:
    source: TextProcessor
    target: TextProcessor
    decoder: Decoder
    glossary: Glossary | None
    memory: Memory
    spellings: dict[str, str]  # of target tokens that only the user's pairs and rules have
    alphabet: Alphabet | None
    preorderer: Preorderer | None = None

    def translate(self, line: str, method: Method) -> str:
        text, mnemonic = self.source.tokenizer.take_mnemonic(line)
        if not mnemonic:
            message = self._message(line, method) if "{" in line else None
            return message or self._text(self.source.prepare(line), line, method)
        if (recalled := self._recalled_line(self.source.prepare(line), line, method)) is not None:
            return recalled
        trace = method.trace and Trace()
        plain = self._text(self.source.prepare(text), text, method._replace(trace=trace))
        marked = put_mnemonic(plain, mnemonic)
        if method.trace and trace:
            moves = after_edit(text, line), after_edit(plain, marked)
            method.trace.sentences += [sentence.moved(*moves) for sentence in trace.sentences]
        return marked

    def sentences(self, line: str) -> list[str]:
        pieces = self.source.prepare(line).pieces
        return [spelt(pieces[span.start : span.stop]) for span in self._sentences(pieces)]

    def _message(self, line: str, method: Method) -> str | None:
        """One that chooses among texts, as ICU's plural does."""
        branches = []

        def translate(text: str) -> str:
            trace = method.trace and Trace()
            translation = self._text(self.source.prepare(text), text, method._replace(trace=trace))
            branches.append((text, translation, trace))
            return translation

        if (recalled := self._recalled_line(self.source.prepare(line), line, method)) is not None:
            return recalled
        if (message := translate_message(line, translate)) and method.trace:
            moved, last = [], SentenceTrace([], [], [], [], None, (0, 0), (0, 0))
            for text, translation, trace in branches:
                moves = within(text, line, last.source_span[1]), within(translation, message, last.target_span[1])
                moved += [last := sentence.moved(*moves) for sentence in (trace.sentences if trace else ())]
            method.trace.sentences += sorted(moved, key=lambda sentence: sentence.source_span)
        return message

    def _text(self, line: Prepared, text: str, method: Method) -> str:
        if (recalled := self._recalled_line(line, text, method)) is not None:
            return recalled
        if "<" in text and self._keeps_layout and not self.source.tokenizer.spells:
            line = line if (moved := out_of_words(text)) == text else self.source.prepare(moved)
        pieces, spans = line.pieces, self._sentences(line.pieces)
        places, length = offsets(pieces) if method.trace else [], 0
        parts: list[str] = []
        for span in spans:
            sentence = Prepared(pieces[span.start : span.stop], "", line.tokenizer)
            gap = gap_between(pieces[span.start - 1], sentence.pieces[0], parts[-1]) if parts else self._indent(line)
            place = places[span.start : span.stop], length + len(gap)
            known = len(spans) > 1 and self._recalled(spelt(sentence.pieces), sentence.pieces, method, *place)
            parts += [gap, known or self._searched(sentence, method, *place)]
            length += len(gap) + len(parts[-1])
        return "".join(parts) + line.tail * self._keeps_layout

    @property
    def _keeps_layout(self) -> bool:
        return self.source.tokenizer.raw

    def _indent(self, line: Prepared) -> str:
        return line.pieces[0].gap * self._keeps_layout

    def _sentences(self, pieces: list[Piece]) -> list[range]:
        return split_sentences(pieces, self.source.tokenizer, self._uncut(pieces))

    def _uncut(self, pieces: list[Piece]) -> Iterator[int]:
        yield from self.glossary.places_inside(pieces) if self.glossary else ()
        for start, end, _ in self.memory.corrections_in(pieces):
            yield from range(start + 1, end)

    # Recalling

    def _recalled_line(self, line: Prepared, text: str, method: Method) -> str | None:
        if not line.pieces:
            return None
        indent, text = self._indent(line), text[len(line.pieces[0].gap) : len(text) - len(line.tail)]
        known = self._recalled(text, line.pieces, method, offsets(line.pieces) if method.trace else [], len(indent))
        return known and indent + known + line.tail * self._keeps_layout

    def _recalled(
        self, text: str, pieces: list[Piece], method: Method, places: list[tuple[int, int]], start: int
    ) -> str | None:
        if not (known := self.memory.recall(text, pieces) if method.recalls else []):
            return None
        if method.preferred:
            known = sorted(known, key=lambda each: each.text != method.preferred)
        if not (recalled := next((each for each in known if self._may_give(pieces, each)), None)):
            return None
        if method.trace:
            span = start, start + len(recalled.text)
            source, target = _tokens(pieces, places), [Token(recalled.text, *span, True)]
            method.trace.sentences.append(SentenceTrace(source, target, [], [], recalled, _span(source), span))
        return recalled.text

    def _may_give(self, pieces: list[Piece], recalled: Recalled) -> bool:
        if recalled.pair:
            return True
        shown = [piece for piece in pieces if not piece.is_markup]
        terms = [match.translation for match in self.glossary.find(shown)] if self.glossary else []
        if not all(recalled.text.count(term) >= terms.count(term) for term in terms):
            return False
        if self.source.tokenizer.spells or self.target.tokenizer.spells:
            written = self.target.prepare(recalled.text).pieces
            return keeps_literals(*([piece for piece in side if piece.stand_in] for side in (pieces, written)))
        if self._keeps_layout and not has_words(pieces):
            return False
        if "&" in recalled.text and without_new_entities(recalled.text, spelt(pieces)) != recalled.text:
            return False
        return keeps_literals(pieces, self.source.prepare(recalled.text).pieces)

    # Searching

    def _searched(self, line: Prepared, method: Method, places: list[tuple[int, int]], start: int) -> str:
        sentence, tokenizers = self._constrain(line), (self.source.tokenizer, self.target.tokenizer)
        outputs, searches = ConstrainedSearch(
            sentence, self.decoder_for, method, *tokenizers, self.alphabet, token_ranks(sentence, self.preorderer)
        ).translation()
        if method.written is not None and not method.trace:
            # The searches live as long as `method.found`, so their identities tell the translations apart.
            if (key := (tuple(line.pieces), *map(id, searches))) not in method.written:
                restored = self._writer.write(with_pairs(outputs, sentence), sentence)
                method.written[key] = "".join(map("".join, restored))
            return method.written[key]
        links: list[list[int]] = []
        words = with_pairs(outputs, sentence, links if method.trace else None)
        written = self._writer.write(words, sentence)
        if method.trace:
            slots = {at for place in sentence.slots for at in sentence.places[place]}
            source, target, pairs, end = _tokens(sentence.original, places, slots), list[Token](), [], start
            for word, linked, (gap, spelling) in zip(words, links, written, strict=True):
                if spelling:
                    end += len(gap) + len(spelling)
                    target.append(Token(word.token, end - len(spelling), end, isinstance(word, Fixed)))
                pairs += [(at, len(target) - 1) for at in linked if target]
            trace = SentenceTrace(source, target, sorted(set(pairs)), searches, None, _span(source), (start, end))
            method.trace.sentences.append(trace)
        return "".join(map("".join, written))

    def _constrain(self, sentence: Prepared) -> Constrained:
        corrections = self.memory.corrections_in(sentence.pieces)
        return constrain(sentence, self.glossary, corrections, self.source.tokenizer, self.target.tokenizer)

    def decoder_for(self, tokens: Sequence[str]) -> Decoder:
        return self._slot_decoder if MARK in "".join(tokens) else self.decoder

    @cached_property
    def _slot_decoder(self) -> Decoder:
        sources = [*self.decoder.grammars, SlotRules(), CopyRules()]
        return with_sources(self.decoder, sources, pass_through=False)

    @cached_property
    def _writer(self) -> Writer:
        return Writer(self.target.tokenizer, self.spellings)

    # The steps for one sentence, without what needs the links of a derivation

    def prepare(self, line: str) -> Constrained:
        return self._constrain(self.source.prepare(self.source.tokenizer.take_mnemonic(line)[0]))

    def decoder_input(self, line: str) -> list[str]:
        """The tokens of a line as the decoder sees them, where no term or tag has to be held in place."""
        pieces = self.source.prepare(self.source.tokenizer.take_mnemonic(line)[0]).pieces
        if preorderer := self.preorderer:
            sentences = (pieces[span.start : span.stop] for span in self._sentences(pieces))
            pieces = [piece for each in sentences for piece in reordered(each, piece_ranks(each, preorderer))]
        tokens = [piece.stand_in or piece.token for piece in pieces if not piece.is_markup]
        return self.source.tokenizer.with_edges(self.alphabet.folded(tokens) if self.alphabet else tokens)

    def restore(self, tokens: Sequence[str], sentence: Constrained) -> str:
        tokens = [token for token in tokens if token not in self.target.tokenizer.edges]
        pieces = [piece._replace(mark=None) if piece.is_markup else piece for piece in sentence.original]
        words: list[Word] = link_copies(tokens, pieces)
        written = self._writer.write(words, replace(sentence, original=pieces, pinned=frozenset()))
        return "".join(map("".join, written))


def _tokens(pieces: Sequence[Piece], places: Sequence[tuple[int, int]], slots: set[int] | None = None) -> list[Token]:
    return [
        Token(piece.stand_in or piece.token, *place, bool(piece.stand_in) or at in (slots or ()))
        for at, (piece, place) in enumerate(zip(pieces, places, strict=True))
    ]


def _span(tokens: Sequence[Token]) -> tuple[int, int]:
    return tokens[0].start, tokens[-1].end
