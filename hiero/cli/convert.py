from typing import Any

import click

from hiero.cli import _options
from hiero.search.settings import SearchSettings

_TABLES = ("moses-rules", "moses-phrases", "joshua-rules")


@click.command("convert")
@click.argument("files", nargs=-1, required=True)
@click.option(
    "--from",
    "origin",
    type=click.Choice(["moses", "joshua", *_TABLES, "giza"]),
    help="Read a moses.ini or a joshua.config, a table alone, or an A3 file.",
)
@click.option("--to", type=click.Choice(["moses", "moses-phrases", "joshua"]), help="Write grammars for a peer.")
@click.option("--output", required=True, metavar="PATH", help="A folder for a model; a file for a table or links.")
@click.option("--weights", metavar="FILE", show_default="built in", help="With --to: the feature weights.")
@click.option("--lm", metavar="FILE", help="With --to: the language model.")
@click.option("--max-span", type=int, show_default=str(SearchSettings.max_span), help="With --to: as in decode.")
@click.option("--max-targets", type=int, show_default=str(SearchSettings.max_targets), help="With --to: as in decode.")
@click.option("--goal", metavar="LABEL", show_default=SearchSettings.goal, help="With --to: as in decode.")
@click.option("--distortion-limit", type=int, show_default=str(SearchSettings.distortion_limit), help="For phrases.")
@click.option("--reordering", metavar="DIR", help="For phrases: a model from hiero reordering.")
@click.option("--copy-words", metavar="TEXT", help="For Moses: add a pass-through rule for each word of this text.")
@_options.threads
def command(
    files: tuple[str, ...], origin: str | None, to: str | None, output: str, threads: int | None, **model: Any
) -> None:
    """Convert models from or to the formats of Moses and Joshua. cdec's need no conversion."""
    given = {name: value for name, value in model.items() if value is not None}
    if bool(origin) == bool(to):
        raise click.UsageError("give either --from or --to")
    if origin and (given or len(files) > 1):
        raise click.UsageError("--from takes one file and --output, and nothing else")
    if to == "joshua" and "copy_words" in given:
        raise click.UsageError("Joshua can copy any word without --copy-words")
    if to != "moses-phrases" and given.keys() & {"distortion_limit", "reordering"}:
        raise click.UsageError("--distortion-limit and --reordering need --to moses-phrases")
    if origin:
        _read(origin, files[0], output)
    else:
        _write(to, files, output, threads, **given)


def _read(origin: str, path: str, output: str) -> None:
    from hiero.align.formats import read_alignment
    from hiero.convert.importing import import_table
    from hiero.convert.joshua import read_joshua
    from hiero.convert.moses import read_moses
    from hiero.convert.tables import Form

    if origin == "giza":
        read_alignment(path, origin).write(output)
    elif origin in _TABLES:
        import_table(path, Form(origin), output)
    else:
        click.echo((read_moses if origin == "moses" else read_joshua)(path, output).command())


def _write(
    to: str | None,
    grammars: tuple[str, ...],
    output: str,
    threads: int | None,
    weights: str | None = None,
    lm: str | None = None,
    reordering: str | None = None,
    copy_words: str | None = None,
    **settings: Any,
) -> None:
    from hiero.convert.joshua import write_joshua
    from hiero.convert.moses import write_moses
    from hiero.reordering.model import ReorderingModel
    from hiero.text.corpus import Corpus
    from hiero.weights import read_weights

    settings["search"] = "stack" if to == "moses-phrases" else "chart"
    model = (grammars, output, read_weights(weights) if weights else None, lm, SearchSettings(**settings))
    if to == "joshua":
        click.echo(write_joshua(*model, threads))
    else:
        orientations = ReorderingModel.load(reordering) if reordering else None
        click.echo(write_moses(*model, orientations, Corpus.read(copy_words) if copy_words else None, threads))
