"""Cutting a grammar file down to the rules that a text can use."""

from hiero.grammar._matcher import Matcher
from hiero.text.corpus import Corpus
from hiero.text.files import FilePath, read_blocks, write_bytes


def filter_grammar(grammar: FilePath, text: Corpus, output: FilePath) -> tuple[int, int]:
    """Copy the rules whose source sides match inside one sentence. Return how many were kept, and of how many."""
    matcher = Matcher(text)
    kept = total = 0
    with write_bytes(output) as stream:
        for first_line, block in read_blocks(grammar):
            lines, block_kept, block_total = matcher.filter_block(grammar, first_line, block)
            stream.write(lines)
            kept, total = kept + block_kept, total + block_total
    return kept, total
