"""Running text with a word on each line, where the lines on either side decide among a known word's answers."""

import queue
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from functools import lru_cache, partial
from typing import Self

from hiero.selection import Selector
from hiero.spelling.lexicon import KnownWords
from hiero.translator.line import LineTranslator
from hiero.translator.training_memory import TrainingMemory

_PATIENCE = 2.0  # seconds to wait for the next line
_LINES_AHEAD = 256
_REMEMBERED_WORDS = 1 << 14


class RunningText:
    def __init__(self, lines: LineTranslator, selector: Selector, known: KnownWords, memory: TrainingMemory) -> None:
        self._weights, self._known = selector.weights, known
        remembering = lru_cache(_REMEMBERED_WORDS)
        self._answers = remembering(memory.translations)
        self._source = remembering(lambda word: " ".join(lines.decoder_input(word)))
        self._target = remembering(lambda word: " ".join(lines.target.tokenizer.with_edges(lines.target.tokens(word))))

    @classmethod
    def of(cls, lines: LineTranslator, selector: Selector, memory: TrainingMemory | None) -> Self | None:
        """None unless the model was trained to read on across lines."""
        known = next((each for each in selector.features if isinstance(each, KnownWords)), None)
        return cls(lines, selector, known, memory) if known and known.across_lines and memory else None

    def with_answers(self, lines: Iterable[str]) -> Iterator[tuple[str, str | None]]:
        """Each line, with the answer that suits its neighbours if training gave it several."""
        before, is_in_order = "", not isinstance(lines, Set | Mapping)  # as a document's distinct segments are not
        for line, peek in _with_look_ahead(lines):
            word = _only_word(line) if is_in_order else ""
            yield line, self._best(word, self._answers(word), before, peek) if word else None
            before = word

    def _best(self, word: str, answers: Sequence[str], before: str, peek: Callable[[], str]) -> str | None:
        if len(answers) < 2:
            return None
        given, left, right = map(self._source, (word, before, _only_word(peek())))
        return answers[self._known.best(given, list(map(self._target, answers)), left, right, self._weights)]


def _only_word(line: str) -> str:
    words = line.split(maxsplit=1)
    return words[0] if len(words) == 1 else ""


def _with_look_ahead(lines: Iterable[str]) -> Iterator[tuple[str, Callable[[], str]]]:
    """Each line, and a way to see the next, which is empty if there is none."""
    if not isinstance(lines, Collection):
        return iter(_Stream(lines))
    texts = [*lines, ""]
    return ((texts[at], partial(texts.__getitem__, at + 1)) for at in range(len(lines)))


class _Stream:
    """Lines whose writer may be waiting for the answer to the last one, so that the next cannot be waited for."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines, self._patience, self._is_read = lines, _PATIENCE, True
        self._queue = queue.Queue[str | Exception | None](_LINES_AHEAD)
        self._next: list[str | Exception | None] = []

    def __iter__(self) -> Iterator[tuple[str, Callable[[], str]]]:
        # A daemon, since it may be waiting on standard input when the program ends.
        threading.Thread(target=self._feed, daemon=True).start()
        try:
            while (line := self._next.pop() if self._next else self._queue.get()) is not None:
                if isinstance(line, Exception):
                    raise line
                yield line, self._peek
        finally:
            self._is_read = False
            while not self._queue.empty():
                self._queue.get()

    def _feed(self) -> None:
        try:
            for line in self._lines:
                self._queue.put(line)
                if not self._is_read:
                    return
            self._queue.put(None)
        except Exception as error:
            self._queue.put(error)

    def _peek(self) -> str:
        """After one wait in vain there is no other, until a line comes ahead of its turn."""
        try:
            self._next.append(line := self._queue.get(timeout=self._patience))
        except queue.Empty:
            self._patience = 0
            return ""
        self._patience = _PATIENCE
        return line if isinstance(line, str) else ""
