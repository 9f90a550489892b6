import logging

import click


@click.command("filter")
@click.option("--grammar", required=True, metavar="FILE", help="The grammar to cut down.")
@click.option("--text", required=True, multiple=True, metavar="FILE", help="Tokenised source text; may be repeated.")
@click.option("--output", required=True, metavar="FILE", help="Where the rules that it can use go.")
@click.option(
    "--max-targets", type=click.IntRange(0, 10**9), default=0, help="Best rules kept a source side; 0 is all."
)
@click.option("--weights", metavar="FILE", show_default="built in", help="With --max-targets: to rank the rules.")
@click.option("--lm", metavar="FILE", help="With --max-targets: to rank the rules.")
def command(
    grammar: str, text: tuple[str, ...], output: str, max_targets: int, weights: str | None, lm: str | None
) -> None:
    """Keep the rules of a grammar that match inside a sentence of a text."""
    from hiero.decoder import Decoder
    from hiero.grammar.filter import filter_grammar
    from hiero.grammar.grammar import Grammar
    from hiero.lm.reader import load_lm
    from hiero.text.corpus import Corpus
    from hiero.weights import read_weights

    def choose(rules: Grammar) -> list[int]:
        decoder = Decoder([rules], load_lm(lm) if lm else None, read_weights(weights) if weights else None)
        return decoder.best_rules(rules, max_targets)

    kept, total = filter_grammar(grammar, Corpus.read(*text), output, choose if max_targets else None)
    logging.getLogger(__name__).info("kept %d of %d rules", kept, total)
