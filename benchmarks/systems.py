"""The other translation models, and lattice input. It needs no peer."""

import json
import shutil

import yaml
from measure import Bench, heading, main, row


def compare(bench: Bench, name: str, settings: dict[str, object]) -> None:
    """Run one YAML file, whose variants are the rows."""
    shutil.rmtree(bench.work / name, ignore_errors=True)
    common = {"output": name, "text": {"tokenize": "none"}, "score": {"tokenize": "none"}, "save_models": False}
    (bench.work / f"{name}.yaml").write_text(yaml.safe_dump(common | settings, sort_keys=False))
    bench.run(f"hiero run {name}.yaml")
    results = json.loads((bench.work / name / "results.json").read_text("utf-8"))
    (evaluation,) = results["evaluations"]
    heading(name, "Tokenised BLEU", "p against the first", "Wall ms a test sentence")
    for system, (bleu, *_) in evaluation["scores"].items():
        (seconds,) = (
            step["seconds"] for step in results["systems"][system]["steps"] if step["step"] == "translate test"
        )
        row(system, f"{bleu['score']:.2f}", bleu["p_value"] or "", 1000 * seconds / evaluation["sentences"])


def three_systems(bench: Bench) -> None:
    data = bench.shared / "data/tanaka-ja-en"

    def files(part: str, suffix: str = "") -> dict[str, str]:
        return {"source": f"{data}/{part}.tok.ja{suffix}", "target": f"{data}/{part}.tok.en{suffix}"}

    variants = {system: {"system": system} for system in ("hiero", "itg", "phrase")}
    parts = {"train": files("train", ".xz"), "dev": files("dev"), "test": {"test": files("test")}}
    compare(bench, "tanaka-ja-en-systems", parts | {"variants": variants})


def lattices(bench: Bench) -> None:
    data = bench.shared / "data/callhome-es-en"

    def files(part: str, source: str) -> dict[str, str]:
        return {"source": f"{data}/{part}.{source}.xz", "target": f"{bench.work}/callhome.{part}.en"}

    for part in ("train", "dev", "test"):  # the recogniser's side is tokenised already
        bench.run(f"xzcat {data}/{part}.en.xz | hiero tokenize --learn-from {data}/train.en.xz > callhome.{part}.en")
    variants = {
        name: {"dev": files("dev", source) | form, "test": {"test": files("test", source) | form}}
        for name, source, form in (("best-string", "es", {}), ("lattice", "plf", {"input_format": "plf"}))
    }
    compare(bench, "callhome-es-en", {"train": files("train", "es"), "variants": variants})


def biparsing(bench: Bench) -> None:
    data = bench.shared / "data/hansard-alignment"
    heading("Hansard", "Alignment quality", "CPU s")
    for method in ("ibm1", "ibm2", "hmm", "agreement", "itg"):
        files = f"--source {data}/train.tok.fr.xz --target {data}/train.tok.en.xz"
        usage = bench.run(f"hiero align {files} --method {method} --output links")
        row(method, " ".join(bench.run(f"hiero aer links --gold {data}/gold.align").output.split()), usage.cpu)


def labels(bench: Bench) -> None:
    """Every sixth pair is held out."""
    folder = bench.work / "trees"
    folder.mkdir(exist_ok=True)
    for name in ("tok.fr", "tok.en", "trees.en"):
        whole = bench.plain(f"data/hansard-trees/train.{name}.xz")
        bench.run(f"awk 'NR % 6' {whole} > {name}; awk 'NR % 6 == 0' {whole} > test.{name}", folder)
    files = "--source tok.fr --target tok.en"
    bench.run(f"hiero align {files} --output links; hiero lm --text tok.en --order 4 --output lm", folder)
    heading("Hansard trees, default weights", "Labels", "Rules", "Tokenised BLEU", "CPU ms a sentence")
    for name, flags in (("plain", ""), ("labelled", "--trees trees.en")):
        counts = bench.run(
            f"""hiero extract {files} --alignment links {flags} --output grammar
            hiero pack --grammar grammar --lm lm --output packed
            cut -d' ' -f1 grammar | sort -u | wc -l; wc -l < grammar""",
            folder,
        )
        usage = bench.net("hiero-decode --model packed --threads 1", "test.tok.fr", folder)
        (folder / "out").write_text(usage.output, encoding="utf-8")
        bleu = bench.bleu(folder / "out", folder / "test.tok.en", "none")
        row(name, *counts.output.split(), bleu, 1000 * usage.cpu / usage.output.count("\n"))


if __name__ == "__main__":
    main(__doc__, {"systems": three_systems, "lattices": lattices, "aligners": biparsing, "labels": labels})
