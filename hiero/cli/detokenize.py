import click

from hiero.cli import _text_options


@click.command()
@click.option("--learn-from", required=True, metavar="FILE", help="Raw text whose case and spacing to follow.")
@_text_options.mode
@_text_options.language
def command(learn_from: str, mode: str, language: str | None) -> None:
    """Turn tokens on standard input into raw text."""
    from hiero.text.files import STANDARD_STREAM, read_lines, split_tokens, write_text
    from hiero.text.processor import TextProcessor

    processor = TextProcessor.learn(list(read_lines(learn_from)), mode, language)
    with write_text(STANDARD_STREAM) as output:
        output.writelines(processor.restore(split_tokens(line)) + "\n" for line in read_lines(STANDARD_STREAM))
