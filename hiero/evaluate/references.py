"""Reference translations. They are passed around as in sacreBLEU: a sequence of lines for each file."""

from collections.abc import Sequence

from hiero.errors import HieroError

References = Sequence[Sequence[str]]


def check_references(references: References, sentences: int) -> None:
    if not references or any(isinstance(lines, str) for lines in references):
        raise HieroError("references must be one or more lists of lines, such as [lines]")
    for number, lines in enumerate(references, 1):
        if len(lines) != sentences:
            raise HieroError(f"there are {sentences} sentences but reference {number} has {len(lines)}")
    if not sentences:
        raise HieroError("there are no sentences to score")
