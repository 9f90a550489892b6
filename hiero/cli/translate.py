import gc
import json
from typing import TYPE_CHECKING, Any

import click

from hiero.cli import _options, _syntax, _translator

if TYPE_CHECKING:
    from hiero.translator import Translator


def _load(options: dict[str, Any]) -> "Translator":
    """Modules and the model last to the end, so the collector is kept from searching them, now and at exit."""
    gc.disable()
    try:
        return _translator.load_translator(**options)
    finally:
        gc.freeze()
        gc.enable()


@click.command("translate")
@_translator.translator_options
@click.option("--input", metavar="DOCUMENT", help="PO, XLIFF, HTML, Markdown, or lines.  [default: standard input]")
@click.option("--output", metavar="DOCUMENT", help="Where to write it.  [default: standard output]")
@click.option("--json", "as_json", is_flag=True, help="Print objects with a confidence, and unknown and dropped words.")
@click.option("--nbest", type=click.IntRange(min=1), metavar="N", help="With --json: up to N scored translations.")
@_syntax.options
@_options.threads
def command(
    input: str | None, output: str | None, as_json: bool, nbest: int | None, threads: int | None, **options: Any
) -> None:
    """Translate raw text line for line, or a whole document."""
    from hiero.text.files import STANDARD_STREAM, print_lines, read_lines, write_text

    tags, trees = options.pop("source_tags"), options.pop("source_trees")
    if nbest and not as_json:
        raise click.UsageError("--nbest goes with --json")
    if input:
        from hiero.documents import is_document

        if is_document(input):
            if as_json or tags or trees:
                flag = "--json" if as_json else "--source-tags" if tags else "--source-trees"
                raise click.UsageError(f"{flag} is for lines of text, not for a document")
            _load(options).translate_file(input, output or STANDARD_STREAM, threads)
            return
    translator, lines = _load(options), read_lines(input or STANDARD_STREAM)
    if tags or trees:
        translator, lines = translator.with_syntax(text := list(lines), tags, trees), iter(text)
    if as_json:
        lines = (
            json.dumps(each.to_json(), ensure_ascii=False) for each in translator.results(lines, nbest or 0, threads)
        )
    else:
        lines = translator.translate_all(lines, threads)
    if output in (None, STANDARD_STREAM):
        print_lines(f"{line}\n" for line in lines)
    else:
        with write_text(output) as stream:
            stream.writelines(f"{line}\n" for line in lines)
