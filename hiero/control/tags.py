"""Pairs of tags are taken out before decoding, and put back round the translation of what they held."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hiero.text.tokens import is_tag

_NAME = re.compile(r"</?([\w:.-]+)")
_BLOCKS = re.compile("p|div|br|hr|li|[dou]l|d[dt]|t[dhr]|table|h[1-6]|title|option|blockquote")  # of HTML


class Element(NamedTuple):
    """A pair of tags, and the input tokens between them."""

    opening: str
    closing: str
    start: int
    end: int
    parent: int  # its number among the elements, or -1


class Word(NamedTuple):
    """A token of the output, and the input token that it translates."""

    token: str
    source: int | None


@dataclass
class _Placed:
    element: Element
    content: list["Word | _Placed"] = field(default_factory=list)


def _name(tag: str) -> str:
    return str(_NAME.findall(tag)[0]).lower()


def is_block(tag: str) -> bool:
    """Whether the tag parts two texts, as a line break or a table's cell does."""
    return _BLOCKS.fullmatch(_name(tag)) is not None


def pair_tags(tokens: Sequence[str]) -> dict[int, int]:
    """The place of each closing tag by that of its opening one. The pairs nest; a tag that would not is left out."""
    pairs: dict[int, int] = {}
    names: list[str] = []
    places: list[int] = []
    for place, token in enumerate(tokens):
        if not is_tag(token) or token.endswith("/>"):
            continue
        if not token.startswith("</"):
            names.append(_name(token))
            places.append(place)
        elif _name(token) in names:
            while names.pop() != _name(token):
                places.pop()
            pairs[places.pop()] = place
    return pairs


def put_back(words: Sequence[Word], elements: Sequence[Element], length: int) -> list[str]:
    """The tokens with the elements' tags among them, nested as they were. The input had `length` tokens."""
    root = _Placed(Element("", "", 0, length, -1), list(words))
    placed = [_Placed(element) for element in elements]
    innermost = {place: number for number, element in enumerate(elements) for place in range(*element[2:4])}
    for each in placed:
        parent = placed[each.element.parent] if each.element.parent >= 0 else root
        stretch = _stretch(each.element, parent, innermost)
        each.content, parent.content[stretch] = parent.content[stretch], [each]
    tokens: list[str] = []
    stack: list[Word | _Placed] = [root]
    while stack:
        if isinstance(item := stack.pop(), Word):
            tokens.append(item.token)
        else:
            stack += Word(item.element.closing, None), *reversed(item.content), Word(item.element.opening, None)
    return tokens[1:-1]


def _stretch(element: Element, parent: _Placed, innermost: dict[int, int]) -> slice:
    """The run of the parent's content that has the most of the element's words and none of its siblings'."""
    if (element.start, element.end) == (parent.element.start, parent.element.end) and element.start < element.end:
        free = [at for at, item in enumerate(parent.content) if isinstance(item, Word)]
        if len(free) == len(parent.content):
            return slice(None)
    runs: list[list[int]] = [[]]
    following = len(parent.content)  # the first item that comes from later in the input
    for at, item in enumerate(parent.content):
        source = item.source if isinstance(item, Word) else item.element.start - 1
        if source is None:
            continue
        if isinstance(item, Word) and source >= element.start:
            following = min(following, at)
            if source < element.end:
                runs[-1].append(at)
                continue
        is_later_sibling = element.end <= source < parent.element.end and innermost.get(source, -1) != element.parent
        if is_later_sibling or isinstance(item, _Placed):
            runs.append([])
    best = max(runs, key=len)
    return slice(best[0], best[-1] + 1) if best else slice(following, following)
