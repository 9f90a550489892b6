import logging

import click

from hiero.cli import _text_options


@click.command("add")
@click.argument("model")
@click.option("--source", required=True, metavar="FILE", help="Source text; or a TSV, CSV, TMX or ||| file of pairs.")
@click.option("--target", metavar="FILE", help="Its translation, line for line.")
@_text_options.columns
@click.option("--alignment", metavar="FILE", help="The pairs' links, for a model that was trained on given links.")
def command(model: str, source: str, target: str | None, columns: list[str] | None, alignment: str | None) -> None:
    """Add sentence pairs, such as corrected translations, to a trained model."""
    from hiero.translator import Translator

    translator = Translator.add_files(model, source, target, columns=columns, alignment=alignment)
    logging.getLogger(__name__).info("added pairs in %s: %d", model, len(translator.added))
