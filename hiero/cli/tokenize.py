import click

from hiero.cli import _text_options


@click.command()
@click.option("--learn-from", metavar="FILE", show_default="the input", help="Raw training text in this language.")
@_text_options.mode
@_text_options.language
@click.option("--split-compounds", is_flag=True, help="Split compounds into known parts, as for a source side.")
def command(learn_from: str | None, mode: str, language: str | None, split_compounds: bool) -> None:
    """Turn raw text on standard input into tokens."""
    from hiero.text.files import STANDARD_STREAM, read_lines, write_text
    from hiero.text.processor import TextProcessor

    lines = list(read_lines(STANDARD_STREAM))
    training = list(read_lines(learn_from)) if learn_from else lines
    processor = TextProcessor.learn(training, mode, language, split_compounds=split_compounds)
    with write_text(STANDARD_STREAM) as output:
        output.writelines(" ".join(processor.tokens(line)) + "\n" for line in lines)
