"""hiero extract"""

from typing import Any, get_args

import click

from hiero.cli import _options
from hiero.extract.settings import Settings, Smoothing

_RULE_OPTIONS = [
    _options.source,
    _options.target,
    click.option("--alignment", required=True, metavar="FILE", help="Word links such as 0-0 1-2, source first."),
    click.option("--max-span", default=Settings.max_span, help="Most words a side in the phrase pair of a rule."),
    click.option("--max-symbols", default=Settings.max_symbols, help="Most words and gaps in a source side."),
    click.option("--max-gaps", default=Settings.max_gaps, help="Most gaps in a rule."),
    click.option("--min-aligned", default=Settings.min_aligned, help="Fewest aligned words in a source side."),
    click.option("--adjacent-gaps", is_flag=True, help="Let gaps stand side by side in the source."),
    click.option("--loose", is_flag=True, help="Let a rule have unaligned words at its edges."),
    click.option("--max-targets", default=Settings.max_targets, help="Rules kept a source side; 0 keeps all."),
    click.option(
        "--smoothing",
        type=click.Choice(get_args(Smoothing)),
        default=Settings.smoothing,
        help="How translation probabilities are estimated.",
    ),
    click.option(
        "--significance",
        type=float,
        metavar="MARGIN",
        help="Prune by Fisher's exact test: 0.01 drops the rules seen once, and -0.01 keeps the best of them.",
    ),
    _options.threads,
]


def rule_options(function: Any) -> Any:
    """The options that `hiero index` has too."""
    for option in reversed(_RULE_OPTIONS):
        function = option(function)
    return function


@click.command("extract")
@rule_options
@click.option("--output", required=True, metavar="FILE", help="The grammar to write.")
@click.option(
    "--filter", "filters", multiple=True, metavar="FILE", help="Keep only the rules this text can use; may be repeated."
)
@click.option("--trees", metavar="FILE", help="Penn trees of the target text, one a line, to label the rules with.")
@click.option("--max-labellings", default=Settings.max_labellings, help="With --trees: kept for a rule; 0 keeps all.")
@_options.memory
@_options.scheduler
def command(
    source: str,
    target: str,
    alignment: str,
    output: str,
    filters: tuple[str, ...],
    trees: str | None,
    memory: str | None,
    scheduler: str | None,
    threads: int | None,
    **rules: Any,
) -> None:
    """Extract a grammar from tokenised, word-aligned text."""
    from hiero.align.links import AlignedCorpus
    from hiero.cluster import connected
    from hiero.extract.offline import extract_to_file
    from hiero.extract.trees import Trees
    from hiero.memory import limited_to
    from hiero.text.corpus import Corpus

    settings = Settings(**rules)
    with limited_to(memory), connected(scheduler):
        filter_text = Corpus.read(*filters) if filters else None
        corpus = AlignedCorpus.read(source, target, alignment)
        extract_to_file(corpus, output, settings, filter_text, threads, Trees.read(trees) if trees else None)
