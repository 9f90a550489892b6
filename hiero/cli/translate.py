from typing import Any

import click

from hiero.cli import _options, _translator


@click.command("translate")
@_translator.translator_options
@_options.threads
def command(threads: int | None, **options: Any) -> None:
    """Translate raw text from standard input to standard output, line for line."""
    from hiero.text.files import STANDARD_STREAM, print_lines, read_lines

    translator = _translator.load_translator(**options)
    print_lines(f"{line}\n" for line in translator.translate_all(read_lines(STANDARD_STREAM), threads))
