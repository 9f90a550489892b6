from typing import Any

import click

from hiero.cli import _options, _translator


@click.command("explain")
@_translator.translator_options
@click.option("--output", required=True, metavar="FILE", help="The HTML page to write; - is standard output.")
@click.option("--wanted", metavar="FILE", help="Translations to ask 'why not this?' about, line for line.")
@click.option("--runners-up", type=click.IntRange(0, 1000), default=5, help="Other translations to show.")
@click.option("--examples", type=click.IntRange(min=0), default=3, help="Training pairs to show for each rule.")
@_options.threads
def command(
    output: str, wanted: str | None, runners_up: int, examples: int, threads: int | None, **options: Any
) -> None:
    """Write a page that explains the translation of each line of standard input.

    MODEL is a trained model, for raw text, or a packed one, for tokens.
    """
    from hiero.explain.explainer import Explainer
    from hiero.explain.page import write_page
    from hiero.text.files import STANDARD_STREAM

    translator = _translator.load_translator(**options, allow_packed=True)
    write_page(Explainer(translator, runners_up, examples), STANDARD_STREAM, output, wanted, threads)
