"""Reading a TMX translation memory. Entities are refused and no DTD is fetched."""

import re
from xml.parsers import expat

from hiero.errors import InputError
from hiero.text.files import FilePath, read_bytes
from hiero.text.languages import primary_language
from hiero.text.tokens import is_placeholder

_CODES = ("bpt", "ept", "it", "ph", "ut")  # these hold the markup of the original document
_LINE_BREAK = re.compile(r"\s*[\n\r]\s*")


class _Reader:
    def __init__(self, path: FilePath) -> None:
        self.units: list[dict[str, str]] = []  # text by language
        self.source_language: str | None = None
        self._path, self._language = path, ""
        self._texts: list[list[str]] = []  # of the open segment, and of the codes open within it
        self._parser = parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._characters
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity
        try:
            for piece in read_bytes(path):
                parser.Parse(piece)
            parser.Parse(b"", True)
        except (expat.ExpatError, LookupError, ValueError) as error:  # the last two are for its encoding
            raise InputError(path, parser.CurrentLineNumber, f"not well-formed XML: {error}") from None

    def _refuse_entity(self, name: str, *_: object) -> None:
        cause = f"the entity '{name}' is not expanded; write its text in its place"
        raise InputError(self._path, self._parser.CurrentLineNumber, cause)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if name == "header" and attributes.get("srclang") != "*all*":
            self.source_language = attributes.get("srclang")
        elif name == "tu":
            self.units.append({})
        elif name == "tuv":
            self._language = _normal(attributes.get("xml:lang") or attributes.get("lang", ""))
        elif name == "seg" or (name in _CODES and self._texts):
            self._texts.append([])

    def _characters(self, text: str) -> None:
        if self._texts:
            self._texts[-1].append(text)

    def _end(self, name: str) -> None:
        if name == "seg" or (name in _CODES and self._texts):
            text = _LINE_BREAK.sub(" ", "".join(self._texts.pop())).strip(" \t")
            if name == "seg" and self.units:
                self.units[-1].setdefault(self._language, text)
            elif is_placeholder(text):
                self._characters(text)


def read_tmx(path: FilePath, source_language: str | None, target_language: str | None) -> tuple[list[str], list[str]]:
    """One pair for each translation unit; a side that the unit lacks is empty."""
    memory = _Reader(path)
    present = sorted({language for unit in memory.units for language in unit})
    if not present:
        raise InputError(path, None, "there are no translation units in it")

    def choose(wanted: str | None, among: list[str], option: str) -> str:
        if wanted:
            related = [language for language in among if primary_language(language) == primary_language(wanted)]
            among = [_normal(wanted)] if _normal(wanted) in among else related
        if len(among) != 1:
            raise InputError(path, None, f"its languages are {', '.join(present)}; choose one with {option}")
        return among[0]

    if target_language and not source_language and len(present) == 2:
        target = choose(target_language, present, "--target-lang")
        source = next(language for language in present if language != target)
    else:
        source = choose(source_language or memory.source_language, present, "--source-lang")
        target = choose(target_language, [language for language in present if language != source], "--target-lang")
    return [unit.get(source, "") for unit in memory.units], [unit.get(target, "") for unit in memory.units]


def _normal(language: str) -> str:
    return language.lower().replace("_", "-")
