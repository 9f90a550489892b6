"""Writing a model as an ARPA file."""

from functools import partial

from hiero.lm._arpa_lines import LineFormatter
from hiero.lm.ngrams import NGrams, NGramTables
from hiero.memory import release
from hiero.parallel import ordered_map
from hiero.text.files import FilePath, write_bytes

_LINES_AT_ONCE = 1 << 14
_LINES_BETWEEN_RELEASES = 1 << 19


def write_arpa(tables: NGramTables, path: FilePath, threads: int | None = None) -> None:
    formatter = LineFormatter(tables.vocabulary)

    def lines(ngrams: NGrams, first: int) -> memoryview:
        if first % _LINES_BETWEEN_RELEASES == 0:
            release()
        rows = slice(first, first + _LINES_AT_ONCE)
        return formatter.lines(ngrams.words[rows], ngrams.probabilities[rows], ngrams.backoffs[rows]).data

    sizes = [len(ngrams.words) for ngrams in tables.orders]
    if len(sizes) == 1:
        sizes.append(0)  # KenLM refuses a file without a section for bigrams
    with write_bytes(path) as stream:
        stream.write(b"\\data\\\n")
        stream.writelines(b"ngram %d=%d\n" % entry for entry in enumerate(sizes, 1))
        for length, size in enumerate(sizes, 1):
            stream.write(b"\n\\%d-grams:\n" % length)
            if size:
                work = partial(lines, tables.orders[length - 1])
                stream.writelines(ordered_map(work, range(0, size, _LINES_AT_ONCE), threads))
        stream.write(b"\n\\end\\\n")
