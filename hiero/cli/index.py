"""hiero index"""

from typing import Any

import click

from hiero.cli.extract import rule_options
from hiero.extract.settings import Settings


@click.command("index")
@rule_options
@click.option("--output", required=True, metavar="DIR", help="The folder to write; the decoder takes it as a grammar.")
@click.option("--sample", default=Settings.sample, help="Occurrences read for each source side; 0 reads all.")
def command(source: str, target: str, alignment: str, output: str, threads: int | None, **rules: Any) -> None:
    """Index tokenised, word-aligned text, so that rules are extracted for each sentence as it comes."""
    from hiero.align.links import AlignedCorpus
    from hiero.extract.index import Index

    settings = Settings(**rules)
    Index.build(AlignedCorpus.read(source, target, alignment), settings, threads).save(output)
