"""Reference translations. They are passed around as in sacreBLEU: a sequence of lines for each file."""

from collections import Counter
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


def pooled(source: Sequence[str], references: References, most: int | None = None) -> tuple[list[int], list[list[str]]]:
    """Take lines with equal sources as one item: the number of each item's first line, and all the items' answers.

    An item keeps the `most` commonest that are not blank. One with fewer repeats its first, which changes no score.
    """
    check_references(references, len(source))
    items: dict[str, tuple[int, Counter[str]]] = {}
    for number, (line, *wanted) in enumerate(zip(source, *references, strict=True)):
        items.setdefault(line.strip(), (number, Counter()))[1].update(filter(str.strip, wanted))
    answers = [[answer for answer, _ in counts.most_common(most)] or [""] for _, counts in items.values()]
    files = [[each[rank if rank < len(each) else 0] for each in answers] for rank in range(max(map(len, answers)))]
    return [first for first, _ in items.values()], files
