"""Translating plain text of any number of lines."""

import re

from hiero.translator import Translator

_BREAK = re.compile(r"(\r\n|\r|\n)")


def split_lines(text: str) -> list[str]:
    return _BREAK.split(text)[::2]


def margins(text: str) -> tuple[str, str, str]:
    """The white space before, what is inside, and the white space after."""
    before, _, after = text.partition(inside) if (inside := text.strip()) else (text, "", "")
    return before, inside, after


def translate_text(translator: Translator, text: str, alternatives: int = 0) -> list[str]:
    """The translation and up to so many others, all with the text's line breaks and indents.

    The nth alternative has each line's nth.
    """
    parts = [_versions(translator, part, alternatives) for part in _BREAK.split(text)]
    count = max(map(len, parts))
    return ["".join(part[n] if n < len(part) else part[0] for part in parts) for n in range(count)]


def _versions(translator: Translator, line: str, alternatives: int) -> list[str]:
    before, inside, after = margins(line)
    return [before + each + after for each in translator.alternatives(inside, alternatives)] if inside else [line]
