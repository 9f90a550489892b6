"""What a trained model does beyond plain lines, through the command and through Python, on a little text and on much.

The model is English to German, of software messages. The text is other languages' messages, and captions.
"""

import html
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice, product
from pathlib import Path

import polib
from measure import Bench, cpu_seconds, heading, main, row

from hiero import Translator
from hiero.align.settings import Training
from hiero.align.train import train_aligner
from hiero.text.corpus import Corpus, read_parallel
from hiero.text.files import read_lines

Call = Callable[[Translator], Iterable[object] | None]

MODEL = "workloads-model"
CATALOGUE_ENTRIES, DOCUMENT_BYTES = (500, 50_000), (10_000, 1_000_000)


def trained(bench: Bench) -> Translator:
    if not (bench.work / MODEL).exists():
        texts = f"--source {bench.shared}/data/l10n-en-de/train.tsv.xz --source-lang en --target-lang de"
        bench.run(f"hiero train {texts} --output {MODEL}")
    return Translator.load(bench.work / MODEL)


def english(shared: Path) -> list[str]:
    """Distinct lines that the model was not trained on: messages, and then captions."""

    def sources(language: str) -> list[str]:
        return [line.partition("\t")[0] for line in read_lines(shared / f"data/l10n-en-{language}/train.tsv.xz")]

    known, captions = set(sources("de")), read_lines(shared / "data/multi30k-de-en/train.en.xz")
    return [line for line in dict.fromkeys([*sources("fi"), *sources("tr"), *captions]) if line not in known]


def catalogue(lines: Sequence[str]) -> str:
    entries = polib.POFile()
    entries.metadata = {"Content-Type": "text/plain; charset=UTF-8", "Language": "de"}
    entries.extend(polib.POEntry(msgid=line) for line in lines)
    return str(entries)


def paragraphs(lines: Sequence[str], bold: str) -> list[str]:
    """Of three lines each, with the first word in bold."""
    texts = (html.escape(" ".join(lines[at : at + 3])).partition(" ") for at in range(0, len(lines), 3))
    return [f"{bold.format(first)} {rest}" for first, _, rest in texts]


WRITERS: dict[str, Callable[[Sequence[str]], str]] = {
    "txt": "\n".join,
    "po": catalogue,
    "html": lambda lines: "".join(f"<p>{text}</p>\n" for text in paragraphs(lines, "<b>{}</b>")),
    "md": lambda lines: "\n\n".join(paragraphs(lines, "**{}**")),
    "xlf": lambda lines: (
        '<xliff version="1.2"><file source-language="en" target-language="de"><body>\n'
        + "".join(
            f'<trans-unit id="{number}"><source>{text}</source></trans-unit>\n'
            for number, text in enumerate(paragraphs(lines, '<g id="1">{}</g>'))
        )
        + "</body></file></xliff>"
    ),
}


def compare(bench: Bench, job: str, lines: Sequence[str], command: str, call: Call) -> None:
    words, translator = sum(len(line.split()) for line in lines), trained(bench)
    usage, loading = bench.run(f"hiero {command} --threads 1"), bench.best(f"echo a | hiero translate {MODEL}").cpu
    python = cpu_seconds(lambda: deque(call(translator) or (), 0))
    row(job, len(lines), 1e6 * (usage.cpu - loading) / words, 1e6 * python / words, usage.megabytes)


def documents(bench: Bench) -> None:
    text = english(bench.shared)
    heading("One thread", "Lines", "Command, CPU µs a word", "Python", "Peak MB")
    for ending, write in WRITERS.items():
        for entries, size in zip(CATALOGUE_ENTRIES, DOCUMENT_BYTES, strict=True):
            lines = text[:entries] if ending == "po" else "\n".join(text[::-1])[:size].split("\n")
            source, target = bench.work / f"input.{ending}", bench.work / f"output.{ending}"
            source.write_text(write(lines), encoding="utf-8")
            command = f"translate {MODEL} --input {source} --output {target}"
            call = partial(Translator.translate_file, input=source, output=target, threads=1)
            compare(bench, ending, lines, command, call)


def outputs(bench: Bench) -> None:
    text = english(bench.shared)
    heading("One thread", "Lines", "Command, CPU µs a word", "Python", "Peak MB")
    jobs = {
        "": Translator.translate_all,
        "--json": Translator.results,
        "--json --nbest 5": partial(Translator.results, nbest=5),
    }
    for flags, method in jobs.items():
        for lines in text[:200], text[:: len(text) // 3000]:
            (bench.work / "input.txt").write_text("\n".join(lines), encoding="utf-8")
            command = f"translate {MODEL} {flags} --input input.txt"
            compare(bench, flags or "plain", lines, command, partial(method, lines=lines, threads=1))


def aligners(bench: Bench) -> None:
    heading("Aligning Europarl", "Pairs", "Command, CPU µs a source word", "Python", "Peak MB")
    for method, pairs in product(("agreement", "ibm4"), (10_000, 200_000)):
        files = [bench.work / f"side.{language}" for language in ("fr", "en")]
        for file in files:
            lines = read_lines(bench.shared / f"data/europarl-fr-en/train.tok{file.suffix}.xz")
            file.write_text("\n".join(islice(lines, pairs)), encoding="utf-8")
        usage = bench.run(f"hiero align --source side.fr --target side.en --method {method} --output side.links")
        sides = read_parallel(files)
        python = cpu_seconds(partial(_align, sides, method))
        row(method, pairs, *(1e6 * cpu / len(sides[0].words) for cpu in (usage.cpu, python)), usage.megabytes)


def _align(sides: Sequence[Corpus], method: str) -> None:
    train_aligner(*sides, Training(method)).align(*sides)


if __name__ == "__main__":
    main(__doc__, {"documents": documents, "outputs": outputs, "aligners": aligners})
