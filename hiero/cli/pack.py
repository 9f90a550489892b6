from typing import Any

import click

from hiero.cli import _decoder


@click.command("pack")
@_decoder.decoder_options
@click.option("--output", required=True, metavar="DIR", help="The folder for the packed model.")
def command(output: str, **options: Any) -> None:
    """Write grammars, a language model and weights as one model that starts at once.

    The search settings given here become the model's defaults.
    """
    decoder = _decoder.load_decoder(**options)
    _decoder.warn_of_weights(decoder.weights_without_features())
    decoder.save(output)
