"""Each command and its Python function, on a small input and on ten times as much. It needs no peer."""

import itertools
from collections.abc import Callable, Sequence
from pathlib import Path

from measure import Bench, cpu_seconds, heading, main, row

from hiero import Decoder, Lattice
from hiero.align.links import AlignedCorpus
from hiero.evaluate.metrics import score
from hiero.extract.index import Index
from hiero.extract.offline import extract_grammar
from hiero.grammar.filter import filter_grammar
from hiero.lm.estimate import estimate
from hiero.text.corpus import Corpus
from hiero.text.files import read_lines
from hiero.text.processor import TextProcessor

DATA = "data/multi30k-fr-en"
WORDS = 10_000


def save(bench: Bench, name: str, lines: Sequence[str]) -> Path:
    (bench.work / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return bench.work / name


def packed(bench: Bench) -> Decoder:
    if not (bench.work / "whole").exists():
        bench.run(
            f"""hiero extract {bench.aligned("multi30k-fr-en", "fr")} --output whole.grammar
            hiero pack --grammar whole.grammar --lm {bench.shared / DATA}/lm.arpa.xz --output whole"""
        )
    return Decoder.load(bench.work / "whole")


def confusion_network(words: Sequence[str], others: Sequence[str]) -> str:
    """Each word has two unlikelier rivals."""
    rivals = zip(words, others, others[1:], strict=False)
    return repr(tuple(tuple((word, -0.7 * rank, 1) for rank, word in enumerate(column)) for column in rivals))


def lengths(bench: Bench) -> None:
    """The same words, cut into sentences of each length."""
    decoder = packed(bench)
    words = [word for line in read_lines(bench.shared / DATA / "test.tok.fr") for word in line.split()]
    heading("Decoding, one thread", "Words a line", "Command, CPU µs a word", "Python, a call a line", "Peak MB")
    for job, length in itertools.product(("best", "100-best", "lattice", "forced", "stack"), (5, 50, 500)):
        lines = [" ".join(words[start : start + length]) for start in range(0, WORDS, length)]
        references = [decoder.translate(line).text for line in lines] if job == "forced" else lines
        if job == "lattice":
            lines = [confusion_network(line.split(), words[WORDS + n :]) for n, line in enumerate(lines)]
        stack = decoder.with_settings(search="stack") if job == "stack" else decoder
        flags, call = {
            "best": ("", lambda line, _: decoder.translate(line)),
            "100-best": ("--kbest 100 --unique", lambda line, _: decoder.forest(line).nbest(100, unique=True)),
            "lattice": ("--input-format plf", lambda line, _: decoder.translate(Lattice.from_plf(line))),
            "forced": (f"--force {save(bench, 'wanted', references)}", lambda *pair: decoder.force(*pair).best_text()),
            "stack": ("--search stack", lambda line, _, stack=stack: stack.translate(line)),
        }[job]
        usage = bench.best(f"hiero-decode --model whole --threads 1 {flags} < {save(bench, 'lines', lines)}")
        loading = bench.best("hiero-decode --model whole").cpu
        python = cpu_seconds(lambda call=call, pairs=(lines, references): list(map(call, *pairs)))
        row(job, length, 1e6 * (usage.cpu - loading) / WORDS, 1e6 * python / WORDS, usage.megabytes)


def steps(bench: Bench) -> None:
    """The first 2,900 training pairs, and all 29,000."""
    packed(bench)
    names = "train.fr", "train.en", "train.tok.fr", "train.tok.en", "train.align"
    texts = {name: list(read_lines(bench.shared / DATA / f"{name}.xz")) for name in names}
    files = [bench.work / name for name in names[2:]]
    flags = "--source train.tok.fr --target train.tok.en"

    def lines(name: str) -> list[str]:
        return list(read_lines(bench.work / name))

    jobs: dict[str, Callable[[], object]] = {
        "tokenize < train.fr": lambda: TextProcessor.learn(raw := lines("train.fr")).prepare_corpus(raw),
        "lm --text train.tok.en --output out": lambda: estimate(Corpus.read(files[1])),
        f"extract {flags} --alignment train.align --output out": lambda: extract_grammar(AlignedCorpus.read(*files)),
        f"index {flags} --alignment train.align --output index": lambda: Index.build(AlignedCorpus.read(*files)),
        "filter --grammar whole.grammar --text train.tok.fr --output out": lambda: filter_grammar(
            bench.work / "whole.grammar", Corpus.read(files[0]), bench.work / "out"
        ),
        "score --metric bleu --reference train.en < train.tok.en": lambda: score(
            lines("train.tok.en"), [lines("train.en")], ["bleu"]
        ),
    }
    heading("Step", "Command, CPU s: small", "Large", "Python: small", "Large")
    for command, call in jobs.items():
        seconds = []
        for size in (2_900, 29_000):
            for name, text in texts.items():
                save(bench, name, text[:size])
            seconds.append((bench.run(f"hiero {command}").cpu, cpu_seconds(call)))
        row(command.split()[0], *itertools.chain(*zip(*seconds, strict=True)))


if __name__ == "__main__":
    main(__doc__, {"lengths": lengths, "steps": steps})
