"""Language codes as people write them."""

import re

_NAMES = {
    "ar": "arabic ara",
    "cs": "czech ces",
    "da": "danish dan",
    "de": "german deutsch allemand deu ger",
    "el": "greek ell",
    "en": "english anglais englisch inglés eng",
    "es": "spanish español espagnol spa",
    "fi": "finnish fin",
    "fr": "french français französisch fra fre",
    "he": "hebrew heb",
    "hi": "hindi hin",
    "hu": "hungarian hun",
    "it": "italian italiano ita",
    "ja": "japanese jpn jp",
    "ko": "korean kor",
    "nl": "dutch nederlands nld",
    "no": "norwegian nor",
    "pl": "polish pol",
    "pt": "portuguese português por",
    "ro": "romanian ron",
    "ru": "russian rus",
    "sv": "swedish swe",
    "tr": "turkish tur",
    "uk": "ukrainian ukr",
    "vi": "vietnamese vie",
    "zh": "chinese zho cmn",
}
_CODES = {name: code for code, names in _NAMES.items() for name in names.split()}


def primary_language(name: str) -> str:
    """`fr` for `fr-CA`, `FR_fr`, `fra` or `French`."""
    primary = re.split("[-_]", name.strip().lower())[0]
    return _CODES.get(primary, primary)


def language_name(code: str) -> str:
    """`French` for `fr-CA`. A code that is not known is its own name."""
    return _NAMES.get(primary_language(code), code).partition(" ")[0].title()


def is_common_language(name: str) -> bool:
    return primary_language(name) in _NAMES
