"""One language's way from raw text to tokens and back."""

from collections.abc import Iterable, Sequence
from typing import Protocol, Self

from hiero.store import Parts
from hiero.text.corpus import Corpus
from hiero.text.languages import primary_language
from hiero.text.marks import with_marks
from hiero.text.prepared import Piece, Prepared, Word, link_copies, word_starts
from hiero.text.tokenizer import TOKENIZERS, TextOptions, Tokenizer, Written

_SAMPLE_PAIRS = 8000


class Links(Protocol):
    def __getitem__(self, pair: int, /) -> Sequence[tuple[int, int]]: ...


class TextProcessor:
    """A tokenizer, chosen and stored by its name. Any number of threads may share it."""

    def __init__(self, tokenizer: Tokenizer | str) -> None:
        """A name gives that tokenizer as it is with no text to learn from."""
        if isinstance(tokenizer, str):
            tokenizer = TOKENIZERS.find(tokenizer).learn([], TextOptions())
        self.tokenizer = tokenizer

    @classmethod
    def learn(
        cls,
        lines: Sequence[str],
        tokenizer: str = "words",
        language: str | None = None,
        *,
        split_compounds: bool = False,
        letters: str = "",
        keep: Sequence[str] = (),
    ) -> Self:
        """Learn from raw training text. `split_compounds` is for the source side: `restore` cannot undo it.

        `letters` are signs that the language writes as letters. What matches a regular expression in `keep` is
        carried whole.
        """
        patterns = (keep,) if isinstance(keep, str) else tuple(keep)
        options = TextOptions(language and primary_language(language), split_compounds, letters, patterns)
        return cls(TOKENIZERS.find(tokenizer).learn(lines, options))

    def with_habits(
        self, source: "TextProcessor", source_lines: Sequence[str], lines: Sequence[str], links: Links
    ) -> Self:
        """Learn from raw pairs and their links where this language's case, spacing and marks are not the source's."""
        if type(self.tokenizer).with_habits is Tokenizer.with_habits:
            return self
        pairs = []
        for number in range(0, len(lines), len(lines) // _SAMPLE_PAIRS + 1):
            given, written = source._as_trained(source_lines[number]), self._as_trained(lines[number])
            first = len(source.tokenizer.edges[:1])
            pairs.append((given, written, [(i - first, j) for i, j in links[number] if 0 <= i - first < len(given)]))
        return type(self)(self.tokenizer.with_habits(source.tokenizer, pairs))

    def _as_trained(self, line: str) -> list[Piece]:
        return self.tokenizer.prepare(self.tokenizer.take_mnemonic(line)[0]).pieces

    def prepare(self, line: str) -> Prepared:
        """A raw line's `tokens`, with what `restore` needs to know about them."""
        pieces = self.tokenizer.prepare(line).pieces
        if "<" in line and not any(piece.mark for piece in pieces):
            pieces = with_marks(pieces, signs=False)
        if line[-1:].isprintable() and line[-1:] != " ":
            return Prepared(pieces, "", self.tokenizer)
        length = sum(len(pieces[at].gap) + len(pieces[at].spelling) for at in word_starts(pieces))
        return Prepared(pieces, line[length:], self.tokenizer)

    def tokens(self, line: str) -> list[str]:
        """For a line that need not be restored."""
        return self.tokenizer.tokens(line)

    def prepare_corpus(self, lines: Iterable[str]) -> Corpus:
        """Many lines as a model sees them: with stand-ins for what is carried, and between the tokenizer's edges."""
        return self.tokenizer.corpus(lines)

    def restore(self, tokens: Sequence[str], source: Prepared | None = None) -> str:
        """Raw text for tokens of this language. `source` is the sentence that they translate."""
        source = source or Prepared([])
        tokens = [token for token in tokens if token not in self.tokenizer.edges]
        words = link_copies(tokens, source.pieces)
        written = self.tokenizer.write(words, source)
        if source.tokenizer is self.tokenizer:  # one language has no habits to set against its own text
            _copy_in_place(words, source.pieces, written)
        elif not self.tokenizer.raw:
            return "".join(map("".join, written))
        indent = source.pieces[0].gap if source.pieces and words else ""
        return indent + "".join(map("".join, written)) + source.tail

    def to_parts(self) -> Parts:
        return {"tokenizer": self.tokenizer.name, "parts": self.tokenizer.to_parts()}

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        if "mode" in parts:  # format 1
            parts = {"tokenizer": parts["mode"], "parts": parts if "casing" in parts else {}}
        return cls(TOKENIZERS.find(parts["tokenizer"]).from_parts(parts["parts"]))


def _copy_in_place(words: Sequence[Word], pieces: Sequence[Piece], written: list[Written]) -> None:
    """Each whole word of the source gets its own spelling, and its own gap if it follows what it followed."""
    starts, links = set(word_starts(pieces)), [word.source for word in words]
    for at, link in enumerate(links):
        if link in starts and link is not None:
            length = len(pieces[link].parts) or 1
            if links[at : at + length] == list(range(link, link + length)):
                gap = pieces[link].gap if at and links[at - 1] == link - 1 else written[at].gap
                written[at : at + length] = [Written(gap, pieces[link].spelling)] + [Written("", "")] * (length - 1)
