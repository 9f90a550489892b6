"""Reading a grammar from text."""

import logging

from hiero.grammar._parser import RuleParser
from hiero.grammar.grammar import Grammar
from hiero.text.files import FilePath, read_blocks


def read_grammar(path: FilePath) -> Grammar:
    parser = RuleParser(path)
    for first_line, block in read_blocks(path):
        parser.parse_block(first_line, block)
    if not (grammar := parser.builder.finish()):
        logging.getLogger(__name__).warning("warning: %s has no rules", path)
    return grammar


def parse_grammar(text: str) -> Grammar:
    """The grammar that a file with this text would hold."""
    parser = RuleParser("grammar text")
    parser.parse_block(1, text.encode())
    return parser.builder.finish()
