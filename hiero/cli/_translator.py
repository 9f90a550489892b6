"""The options that describe a translator, and the translator that they describe."""

from typing import TYPE_CHECKING

import click

from hiero.cli import _decoder
from hiero.cli._decoder import Command

if TYPE_CHECKING:
    from hiero.translator import Translator

_OPTIONS = [
    click.argument("model"),
    click.option(
        "--glossary", metavar="FILE", help="A TSV or CSV file of terms to translate as given, or leave alone."
    ),
    click.option("--grammar", multiple=True, metavar="FILE", help="Rules of your own; may be repeated."),
    _decoder.pop_limit,
    click.option(
        "--mbr",
        type=click.IntRange(min=0),
        metavar="K",
        show_default="the model's",
        help="Rerank the K best and choose by minimum Bayes risk; 0 takes the best.",
    ),
]


def translator_options(command: Command) -> Command:
    """Add the argument and the options that `load_translator` takes."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def load_translator(
    model: str,
    glossary: str | None,
    grammar: tuple[str, ...],
    pop_limit: int | None,
    mbr: int | None,
    allow_packed: bool = False,
) -> "Translator":
    from hiero.translator import Translator

    translator = Translator.load(model, allow_packed).with_settings(pop_limit, mbr)
    for path in grammar:
        translator = translator.with_rules(path)
    return translator if glossary is None else translator.with_glossary(glossary)
