from collections.abc import Iterable

from hiero.grammar.grammar import Grammar

def pass_through_grammar(words: Iterable[str]) -> Grammar: ...
