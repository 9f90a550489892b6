"""LibreTranslate's API. Its field names, statuses and messages are those that its clients expect."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from flask import abort, request

from hiero.serve.guards import Guards
from hiero.serve.markup import translate_html
from hiero.serve.settings import MOST_ALTERNATIVES, ServerSettings
from hiero.serve.texts import translate_text
from hiero.text.languages import language_name, primary_language
from hiero.translator import Translator

_AUTO = "auto"
_SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can spell half a character

Fields = Mapping[str, Any]


class Language(NamedTuple):
    code: str
    name: str
    is_known: bool

    @classmethod
    def of(cls, code: str | None, side: str) -> Self:
        if not code:
            return cls(side, side.title(), False)
        return cls(code, language_name(code), True)

    def answers_to(self, code: str) -> bool:
        return not self.is_known or primary_language(code) == primary_language(self.code)


class Api:
    def __init__(self, translator: Translator, settings: ServerSettings, guards: Guards) -> None:
        self._translator, self._guards = translator, guards
        self.source = Language.of(settings.source_lang or translator.source_language, "source")
        self.target = Language.of(settings.target_lang or translator.target_language, "target")

    def languages(self) -> list[Fields]:
        listed: list[Fields] = [{"code": self.source.code, "name": self.source.name, "targets": [self.target.code]}]
        if self.target.code != self.source.code:
            listed.append({"code": self.target.code, "name": self.target.name, "targets": []})
        return listed

    def detect(self) -> list[Fields]:
        texts = self._texts(_fields())
        with self._guards.turn():
            return [self._detected(texts)]

    def translate(self) -> Fields:
        fields = _fields()
        texts, source, target = self._texts(fields), _string(fields, "source"), _string(fields, "target")
        count, text_format = _alternatives(fields), fields.get("format") or "text"
        self._check_languages(source, target)
        if text_format not in ("text", "html"):
            abort(400, f"{text_format} format is not supported")
        with self._guards.turn():
            if text_format == "html":
                found = [[translate_html(self._translator, text)] for text in texts]
            else:
                found = [translate_text(self._translator, text, count) for text in texts]
            answer: dict[str, list[Any]] = {"translatedText": [each[0] for each in found]}
            if source.lower() == _AUTO:
                answer["detectedLanguage"] = [self._detected(texts)] * len(texts)
        if count:
            answer["alternatives"] = [each[1:] for each in found]
        return answer if isinstance(fields["q"], list) else {name: only for name, (only,) in answer.items()}

    def _texts(self, fields: Fields) -> list[str]:
        given = fields.get("q")
        texts = given if given and isinstance(given, list) else [_string(fields, "q")]
        if not all(isinstance(text, str) and not _SURROGATE.search(text) for text in texts):
            abort(400, "Invalid request: q parameter is not text")
        self._guards.check_size(texts)
        return texts

    def _check_languages(self, source: str, target: str) -> None:
        for code, fits in (
            (source, source.lower() == _AUTO or self.source.answers_to(source)),
            (target, self.target.answers_to(target)),
        ):
            if not fits:
                abort(400, f"{code} is not supported")

    def _detected(self, texts: list[str]) -> Fields:
        """A model has one source language. The confidence is the percentage of words that its training text has."""
        index = self._translator.index
        known = index.trained.source_words if index else ()
        words = [token for text in texts for token in self._translator.source.tokens(text)]
        share = sum(word in known for word in words) / (len(words) or 1)
        return {"confidence": round(100 * share, 1), "language": self.source.code}


def _fields() -> Fields:
    if not request.is_json:
        return request.values
    try:
        fields = request.get_json(silent=True)
    except RecursionError:
        fields = None
    return fields if isinstance(fields, dict) else abort(400, "Invalid JSON format")


def _string(fields: Fields, name: str) -> str:
    if not (value := fields.get(name)):
        abort(400, f"Invalid request: missing {name} parameter")
    return value if isinstance(value, str) else abort(400, f"Invalid request: {name} parameter is not text")


def _alternatives(fields: Fields) -> int:
    try:
        count = max(0, int(fields.get("alternatives") or 0))
    except (ValueError, TypeError, OverflowError):
        abort(400, "Invalid request: alternatives parameter is not a number")
    if count > MOST_ALTERNATIVES:
        abort(400, f"Invalid request: alternatives parameter must be <= {MOST_ALTERNATIVES}")
    return count
