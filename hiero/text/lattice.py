"""The decoder's input: a word lattice, of which a sentence is the simplest case, and its PLF format."""

import math
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count, repeat
from operator import attrgetter
from typing import NamedTuple, Self

from hiero.errors import HieroError, InputError
from hiero.text.files import STANDARD_STREAM, FilePath, block_lines, read_blocks, split_tokens
from hiero.text.seg_markup import read_seg

EPSILON = "*EPS*"
_COSTS = "LatticeCost_"
COST = f"{_COSTS}0"
MOST_NODES = 10_000

_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*" """.strip()
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_FEATURE = re.compile(rf"\s*({_STRING})\s*:\s*({_NUMBER})\s*(?:,|$)", re.ASCII)
_ARC = re.compile(
    rf"\(\s*({_STRING})\s*,\s*(?:\{{((?:{_STRING}|[^'\"{{}}])*)\}}\s*,\s*|((?:(?>{_NUMBER})\s*,\s*)*?))"
    r"(\d{1,9})\s*,?\s*\)\s*,?\s*",
    re.ASCII,
)
_OPEN = re.compile(r"\s*\(\s*")
_CLOSE = re.compile(r"\)\s*,?\s*")
_LARGEST = 3e38  # values are kept as 32-bit floats


class Arc(NamedTuple):
    start: int
    end: int
    word: str | None  # None for an empty arc
    features: Mapping[str, float]


_new_arc = partial(tuple.__new__, Arc)  # without a call into Python for each
_features_of = attrgetter("features")


@dataclass(frozen=True)
class Lattice:
    """Arcs in the order of their starts, each going forward; paths run from node 0 to node `final`."""

    arcs: Sequence[Arc]
    final: int
    grammars: tuple[str, ...] = ()  # the files of rules for this input alone
    id: int | None = None  # its number, if it gives one
    capitals: Container[int] = ()  # the nodes at which a word starts that was written with a capital
    taught: Container[str] = ()  # whole words that the user has given translations for

    def __post_init__(self) -> None:
        if self.final > MOST_NODES:
            raise HieroError(f"an input has at most {MOST_NODES:,} words or lattice nodes, not {self.final:,}")

    @classmethod
    def from_words(cls, words: Sequence[str], capitals: Container[int] = (), taught: Container[str] = ()) -> Self:
        nothing: dict[str, float] = {}
        rows = zip(count(), count(1), words, repeat(nothing))
        lattice = cls(list(map(_new_arc, rows)), len(words), (), None, capitals, taught)
        vars(lattice).update(words=list(words), is_plain=all(words))  # they are asked for every time
        return lattice

    @cached_property
    def words(self) -> list[str]:
        """Of each arc; "" for an empty one."""
        return [arc.word or "" for arc in self.arcs]

    @cached_property
    def is_plain(self) -> bool:
        """Whether every arc has a word and no features."""
        return "" not in self.words and not any(map(_features_of, self.arcs))

    def without_blanks(self) -> tuple[Sequence[Arc], list[str]]:
        """The arcs that have a word, and their words."""
        if "" not in self.words:
            return self.arcs, self.words
        return [arc for arc in self.arcs if arc.word], list(filter(None, self.words))

    @classmethod
    def from_plf(cls, line: str) -> Self:
        if not line.strip():
            return cls([], 0)
        arcs: list[Arc] = []
        node, at = 0, _expect(_OPEN, line, 0, "'('")
        while opened := _OPEN.match(line, at):
            at = opened.end()
            while arc := _ARC.match(line, at):
                arcs.append(_arc(node, *arc.groups()))
                at = arc.end()
            at = _expect(_CLOSE, line, at, "an arc ('word', cost, distance) or ')'")
            node += 1
        if _expect(_CLOSE, line, at, "'(' or ')'") < len(line):
            raise HieroError("text follows the end of the lattice")
        for each in arcs:
            if not each.start < each.end <= node:
                raise HieroError(f"an arc from node {each.start} ends at node {each.end}, of {node}")
        return cls(arcs, node)

    def without_empty_arcs(self, weights: Mapping[str, float]) -> Self:
        """The same strings, each empty arc folded into the words beside it; of parallel empty paths, the best.

        If a whole path is empty, it stays as one empty arc from the first node to the last.
        """
        if "" not in self.words:
            return self

        def score(features: Mapping[str, float]) -> float:
            return math.fsum(weights.get(name, 0.0) * value for name, value in features.items())

        # skips[i][j] has the features of the best empty path from i to j.
        skips: list[dict[int, Mapping[str, float]]] = [{node: {}} for node in range(self.final + 1)]
        leaving: list[list[Arc]] = [[] for _ in skips]
        for arc in reversed(self.arcs):
            if arc.word is not None:
                leaving[arc.start].insert(0, arc)
                continue
            for end, later in skips[arc.end].items():
                features = _added(arc.features, later)
                if end not in skips[arc.start] or score(features) > score(skips[arc.start][end]):
                    skips[arc.start][end] = features

        arcs = [Arc(0, self.final, None, skips[0][self.final])] if self.final in skips[0] else []
        for start, reached in enumerate(skips):
            for node, before in reached.items():
                for arc in leaving[node]:
                    arcs.append(Arc(start, arc.end, arc.word, _added(before, arc.features)))
                    if arc.end < self.final and (after := skips[arc.end].get(self.final)) is not None:
                        arcs.append(Arc(start, self.final, arc.word, _added(arcs[-1].features, after)))
        return replace(self, arcs=arcs)


def _added(first: Mapping[str, float], second: Mapping[str, float]) -> dict[str, float]:
    return {name: first.get(name, 0.0) + second.get(name, 0.0) for name in {**first, **second}}


def _expect(pattern: re.Pattern[str], line: str, at: int, wanted: str) -> int:
    if match := pattern.match(line, at):
        return match.end()
    raise HieroError(f"malformed lattice: expected {wanted} at column {at + 1}")


def _unquote(string: str) -> str:
    return re.sub(r"\\(.)", r"\1", string[1:-1]) if "\\" in string else string[1:-1]


def _arc(node: int, quoted: str, named: str | None, costs: str | None, distance: str) -> Arc:
    features = {f"{_COSTS}{place}": float(cost) for place, cost in enumerate((costs or "").split(",")[:-1])}
    named, at = (named or "").strip(), 0
    while at < len(named):
        if not (feature := _FEATURE.match(named, at)):
            raise HieroError(f"malformed lattice: expected 'Name': value in {{{named}}}")
        features[_unquote(feature[1])] = float(feature[2])
        at = feature.end()
    if any(abs(value) > _LARGEST for value in features.values()):
        raise HieroError(f"the cost of {quoted} is too large")
    word = _unquote(quoted)
    for name in (word, *features):
        if split_tokens(name) != [name]:
            raise HieroError(f"malformed lattice: '{name}' is empty or has a space in it")
    return Arc(node, node + int(distance), None if word == EPSILON else word, features)


def parse_lattices(
    lines: Iterable[str], input_format: str = "text", path: FilePath = STANDARD_STREAM, first_line: int = 1
) -> list[Lattice]:
    """One lattice a line, from tokenised `text` or from `plf`. Either may be inside cdec's `<seg>` tag."""
    lattices: list[Lattice] = []
    try:
        for line in lines:
            text, grammars, number = read_seg(line)
            lattice = Lattice.from_plf(text) if input_format == "plf" else Lattice.from_words(split_tokens(text))
            lattices.append(replace(lattice, grammars=grammars, id=number))
    except HieroError as error:
        raise InputError(path, first_line + len(lattices), str(error)) from None
    return lattices


def read_lattices(path: FilePath, input_format: str = "text") -> Iterator[Lattice]:
    """Stream a file's lattices. All that has arrived is checked before any of it is yielded."""
    for first_line, block in read_blocks(path):
        yield from parse_lattices(block_lines(block), input_format, path, first_line)
