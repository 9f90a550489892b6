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
        "--glossary",
        multiple=True,
        metavar="FILE",
        help="Terms to translate as given, or leave alone; may be repeated.",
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
    click.option("--fast", is_flag=True, help="Give up a little quality for speed."),
    click.option("--no-recall", is_flag=True, help="Translate a training sentence anew, as any other."),
]


def translator_options(command: Command) -> Command:
    """Add the argument and the options that `load_translator` takes."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def load_translator(
    model: str,
    glossary: tuple[str, ...],
    grammar: tuple[str, ...],
    pop_limit: int | None,
    mbr: int | None,
    fast: bool,
    no_recall: bool,
    allow_packed: bool = False,
    private: bool = False,
) -> "Translator":
    from hiero.translator import Translator

    translator = Translator.load(model, allow_packed, private).with_settings(pop_limit, mbr, not no_recall, fast)
    for path in grammar:
        translator = translator.with_rules(path)
    for path in glossary:
        translator = translator.with_glossary(path)
    return translator
