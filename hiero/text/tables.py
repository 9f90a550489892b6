"""Reading sentence pairs from TSV and CSV files."""

import csv
import logging
from collections.abc import Sequence

from hiero.errors import InputError
from hiero.text.files import FilePath
from hiero.text.languages import is_common_language, primary_language

Row = tuple[int, list[str]]  # the number of its first line, and its cells

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs"}
_SIDE_NAMES = (("source", "src", "original"), ("target", "tgt", "trg", "translation"))

logger = logging.getLogger(__name__)


def tsv_rows(path: FilePath, lines: list[str]) -> list[Row]:
    """Quotation marks are text, unless they are used throughout as a spreadsheet would use them."""
    literal = [(number, line.split("\t")) for number, line in enumerate(lines, 1)]
    cells = [cell for _, row in literal for cell in row if cell]
    if any(cell.startswith('"') for cell in cells):
        try:
            quoted = _parse(path, lines, "\t")
        except InputError:
            pass
        else:
            parsed = [cell for _, row in quoted for cell in row if cell]
            bare = {cell for cell in cells if not cell.startswith('"')}
            needs_quotes = [cell for cell in parsed if any(mark in cell for mark in '"\t\n')]
            is_explained = bool(needs_quotes) or not bare
            # Stray marks could swallow whole rows; a cell's own line break leaves a line that is no row.
            swallows = len(quoted) < len(literal) and all(len(row) > 1 for _, row in literal if any(row))
            if is_explained and not swallows and bare.isdisjoint(needs_quotes):
                return _rectangular(path, quoted, "\t")
    return _rectangular(path, literal, "\t")


def csv_rows(path: FilePath, lines: list[str]) -> list[Row]:
    """Find the separator that gives every row the same number of cells."""
    if lines[0][:4] == "sep=" and len(separator := lines[0][4:]) == 1:
        return _rectangular(path, _parse(path, ["", *lines[1:]], separator), separator)
    first = next(line for line in lines if line.strip())
    tables, errors = {}, []
    for separator in [separator for separator in _SEPARATORS if separator in first] or ",":
        try:
            tables[separator] = _rectangular(path, _parse(path, lines, separator), separator)
        except InputError as error:
            errors.append(error)
    if len(tables) > 1:
        choices = " and by ".join(_SEPARATORS[separator] for separator in tables)
        raise InputError(path, None, f"it can be split both by {choices}; add a header row, or a first line 'sep=;'")
    if not tables:
        raise max(errors, key=lambda error: error.line or 0)
    return tables.popitem()[1]


def _parse(path: FilePath, lines: list[str], separator: str) -> list[Row]:
    padding = " \t".replace(separator, "")  # which the reader would refuse after a closing quotation mark
    trimmed = (line.replace("\r", " ").rstrip(padding) + "\n" for line in lines)
    reader = csv.reader(trimmed, delimiter=separator, strict=True)
    rows, start = [], 1
    try:
        for cells in reader:
            rows.append((start, cells))
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(path, start, f"badly quoted or over-long cell: {error}") from None
    return rows


def _rectangular(path: FilePath, rows: list[Row], separator: str) -> list[Row]:
    """The rows that are not blank, less the columns that are empty throughout, past the first two."""
    rows = [(line, cells) for line, cells in rows if any(cell.strip() for cell in cells)]
    if not rows:
        raise InputError(path, None, "there are no sentence pairs in it")
    width = max(2, len(rows[0][1]))
    for line, cells in rows:
        if len(cells) < 2 or any(cell.strip() for cell in cells[width:]):
            name = _SEPARATORS.get(separator, repr(separator))
            raise InputError(path, line, f"expected {width} cells parted by {name}, but found {len(cells)}")
        cells += [""] * (width - len(cells))
    used = [column for column in range(width) if any(cells[column].strip() for _, cells in rows)]
    return [(line, cells[: max(2, used[-1] + 1)]) for line, cells in rows]


def table_pairs(
    path: FilePath, rows: list[Row], languages: Sequence[str | None], columns: Sequence[str] | None
) -> tuple[list[str], list[str]]:
    """Take the source and target columns, and leave out the header row if there is one."""
    given = {primary_language(language) for language in languages if language}
    rows = _without_titles(rows, given)
    line, first = rows[0]
    names = [cell.strip().lower() for cell in first]
    if columns:
        chosen = [_column(path, line, names, column.strip().lower()) for column in columns]
    else:
        chosen = _named_columns(path, line, names, languages)
    labels = {names[column] for column in chosen}
    is_named = bool(columns) and not all(column.strip().isdecimal() for column in columns or ())
    if is_named or (len(labels) == 2 and all(_is_label(label, given) for label in labels)):
        logger.info("%s: line %d is a header; translating '%s' into '%s'", path, line, *(first[c] for c in chosen))
        rows = rows[1:]
    source, target = ([cells[column].replace("\n", " ") for _, cells in rows] for column in chosen)
    return source, target


def _without_titles(rows: list[Row], languages: set[str]) -> list[Row]:
    """Leave out rows of one cell that stand above a header."""
    for start, (_, cells) in enumerate(rows):
        names = {cell.strip().lower() for cell in cells} - {""}
        if sum(bool(cell.strip()) for cell in cells) > 1:
            return rows[start:] if sum(_is_label(name, languages) for name in names) > 1 else rows
    return rows


def _column(path: FilePath, line: int, names: list[str], wanted: str) -> int:
    numbers = [str(number) for number in range(1, len(names) + 1)]
    for choices in (numbers, names):
        if wanted in choices:
            return choices.index(wanted)
    raise InputError(path, line, f"there is no column '{wanted}'; give a name in this row, or 1 to {len(names)}")


def _named_columns(path: FilePath, line: int, names: list[str], languages: Sequence[str | None]) -> list[int]:
    found = []
    for language, side_names in zip(languages, _SIDE_NAMES, strict=True):
        wanted = {*side_names, language and primary_language(language)}
        found.append([column for column, name in enumerate(names) if _label(name) in wanted])
    source, target = found
    if len(source) == len(target) == 1 and source != target:
        return source + target
    if len(names) > 2:
        raise InputError(path, line, f"there are {len(names)} columns; choose two with --columns, by name or number")
    is_header = all(_is_label(name, {_label(names[column]) for column in source + target}) for name in names)
    return [1, 0] if is_header and (source == [1] or target == [0]) else [0, 1]


def _label(name: str) -> str:
    """What a heading such as `Source text` or `fr-CA` names."""
    for ending in ("text", "sentence"):
        name = name.removesuffix(ending).rstrip(" _")
    return primary_language(name) if len(name) < 16 else name


def _is_label(name: str, languages: set[str]) -> bool:
    label = _label(name)
    return label in languages or is_common_language(label) or any(label in names for names in _SIDE_NAMES)
