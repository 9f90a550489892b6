import click

from hiero.cli import _decoder, _options


@click.command("translate")
@click.argument("model")
@_decoder.pop_limit
@click.option(
    "--mbr",
    type=click.IntRange(min=0),
    metavar="K",
    show_default="the model's",
    help="Choose among the K best by minimum Bayes risk; 0 takes the best.",
)
@_options.threads
def command(model: str, pop_limit: int | None, mbr: int | None, threads: int | None) -> None:
    """Translate raw text from standard input to standard output, line for line."""
    from hiero.text.files import STANDARD_STREAM, print_lines, read_lines
    from hiero.translator import Translator

    translator = Translator.load(model).with_settings(pop_limit, mbr)
    print_lines(f"{line}\n" for line in translator.translate_all(read_lines(STANDARD_STREAM), threads))
