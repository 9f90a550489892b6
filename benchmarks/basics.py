"""Extraction and decoding from given alignments and language models. It needs no peer."""

from statistics import mean

from measure import Bench, heading, main, row


def exactness(bench: Bench) -> None:
    folder = bench.shared / "benchmark"
    flags = "--grammar grammar.xz --lm lm.arpa.xz --weights weights --max-span 12 --max-targets 0 --pop-limit 200"
    texts = bench.run(f"hiero-decode {flags} --kbest 1 < input", folder).output, (folder / "best").read_text("utf-8")
    found, best = ([line.split(" ||| ") for line in text.splitlines()] for text in texts)
    equal = sum(a[1] == b[1] and abs(float(a[-1]) - float(b[-1])) < 1e-3 for a, b in zip(found, best, strict=True))
    heading("Frozen model, pop limit 200", "Mean score", "Equal to the best known")
    row("Hiero", f"{mean(float(each[-1]) for each in found):.4f}", f"{equal} of {len(best)}")


def effort(bench: Bench) -> None:
    folder = bench.shared / "benchmark"
    flags = f"--grammar grammar.xz --lm lm.arpa.xz --weights weights --output {bench.work}/effort"
    bench.run(f"hiero pack {flags}", folder)
    heading("Frozen model, pop limit", "Tokenised BLEU")
    for pop_limit in (3, 10, 20, 50, 200, 1000):
        bench.run(f"hiero-decode --model effort --pop-limit {pop_limit} < {folder}/input > out")
        row(pop_limit, f"{bench.bleu('out', folder / 'reference', 'none'):.2f}")


def test_sets(bench: Bench) -> None:
    heading("Extract for the test set, then decode", "Wall s", "Peak MB", "Tokenised BLEU, default weights")
    for corpus, lm in (
        ("multi30k-fr-en", "data/multi30k-fr-en/lm.arpa.xz"),
        ("europarl-fr-en", "benchmark/lm.arpa.xz"),
    ):
        test = bench.shared / "data" / corpus / "test.tok.fr"
        usage = bench.run(
            f"""hiero-extract {bench.aligned(corpus, "fr")} --filter {test} --output filtered
            hiero-decode --grammar filtered --lm {bench.shared / lm} < {test} > out; rm filtered"""
        )
        row(corpus, usage.wall, usage.megabytes, bench.bleu("out", test.with_suffix(".en"), "none"))


if __name__ == "__main__":
    main(__doc__, {"exactness": exactness, "effort": effort, "test-sets": test_sets})
