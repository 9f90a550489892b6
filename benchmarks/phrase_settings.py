"""The BLEU of tuned phrase-based systems on Japanese to English, as one setting at a time is changed."""

from measure import Bench, heading, main, row

PHRASES, SEARCH = "--loose --max-span 5", "--distortion-limit 12 --reordering reordering"
SYSTEMS = {
    "5 words, limit 12, lexicalised": (PHRASES, SEARCH),
    "3 words": ("--loose --max-span 3", SEARCH),
    "7 words": ("--loose --max-span 7", SEARCH),
    "no loose edges": ("--max-span 5", SEARCH),
    "limit 6": (PHRASES, f"{SEARCH} --distortion-limit 6"),
    "limit 9": (PHRASES, f"{SEARCH} --distortion-limit 9"),
    "limit 16": (PHRASES, f"{SEARCH} --distortion-limit 16"),
    "not lexicalised": (PHRASES, "--distortion-limit 12"),
    **{name: (PHRASES, f"{SEARCH} --constraint {name}") for name in ("itg", "ibm", "mj2")},
}


def compare(bench: Bench) -> None:
    data, corpus = bench.shared / "data/tanaka-ja-en", bench.aligned("tanaka-ja-en", "ja")
    texts = f"--filter {data}/dev.tok.ja --filter {data}/test.tok.ja"
    bench.run(f"hiero lm --text {data}/train.tok.en.xz --output phrases.arpa")
    bench.run(f"hiero reordering {corpus} --max-span 7 --output reordering")
    heading("System", "Dev BLEU", "Test BLEU")
    for name, (phrases, search) in SYSTEMS.items():
        model = f"--grammar phrases --lm phrases.arpa --search stack {search}"
        bench.run(
            f"""hiero extract {corpus} --max-gaps 0 --max-symbols 7 {phrases} {texts} --output phrases
            hiero tune {model} --source {data}/dev.tok.ja --reference {data}/dev.tok.en --output phrases.weights
            hiero-decode {model} --weights phrases.weights < {data}/dev.tok.ja > dev.out
            hiero-decode {model} --weights phrases.weights < {data}/test.tok.ja > test.out"""
        )
        row(name, *(bench.bleu(f"{part}.out", data / f"{part}.tok.en", "none") for part in ("dev", "test")))


if __name__ == "__main__":
    main(__doc__, {"settings": compare})
